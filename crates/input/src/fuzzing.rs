//! The fuzz target: any description is refused or usable, and all that it makes is valid.

use crate::{Description, Pass, draft};

/// The format and the constraints are parted by a line `--`, and another comes before an input.
pub fn check(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let mut parts = text.splitn(3, "\n--\n");
    let [format, constraints, input] = [(); 3].map(|()| parts.next().unwrap_or_default());
    if let Some(draft) = draft(&[input]) {
        let description =
            Description::new(&draft.format, &draft.constraints).expect("a draft is usable");
        assert_eq!(description.validate(input.as_bytes()), Ok(()));
    }
    let description = match Description::new(
        format,
        &Vec::from_iter(constraints.lines().map(String::from)),
    ) {
        Ok(description) => description,
        Err(error) => return assert!(error.to_string().ends_with('^')),
    };
    let generated = description
        .generate(description.recipe(bytes.len() as u64 % 20 + 1))
        .ok();
    if let Some(generated) = &generated {
        assert_eq!(
            description.validate(generated),
            Ok(()),
            "{}",
            String::from_utf8_lossy(generated)
        );
    }
    let inputs = [input.as_bytes()]
        .into_iter()
        .chain(generated.as_deref().filter(|it| it.len() < 1000));
    for parsed in inputs.filter_map(|input| description.parse(input)) {
        for edit in Pass::ALL
            .into_iter()
            .flat_map(|pass| parsed.edits(pass).take(4))
        {
            assert!(
                parsed
                    .apply(edit)
                    .is_none_or(|smaller| description.validate(&smaller).is_ok())
            );
        }
    }
}
