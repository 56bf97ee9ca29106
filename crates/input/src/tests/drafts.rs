use super::describe;
use crate::draft;

/// The draft from a suite that was generated from a description.
fn redraft(format: &str, constraints: &str) -> (String, String) {
    let description = describe(format, constraints);
    let input = |place: usize| {
        String::from_utf8(
            description
                .generate(description.recipe_in_suite(place as u64, place, 8))
                .unwrap(),
        )
        .unwrap()
    };
    let inputs = Vec::from_iter((0..8).map(input));
    let draft = draft(&Vec::from_iter(inputs.iter().map(String::as_str))).expect(format);
    (
        draft.format.trim_end().replace('\n', " / "),
        draft.constraints.join(" ; "),
    )
}

#[test]
fn common_formats_are_found_again_from_their_inputs() {
    for (format, constraints) in [
        ("N / A_1 ... A_N", "1 <= N <= 200 ; -10^9 <= A_i <= 10^9"),
        (
            "N M / A_1 / ... / A_N",
            "1 <= N <= 20 ; 1 <= M <= 30 ; A_i consists of `#`, `.` ; 1 <= |A_i| <= 30 ; |A_i| = M",
        ),
        (
            "N M / A_{1,1} ... A_{1,M} / ... / A_{N,1} ... A_{N,M}",
            "1 <= N <= 10 ; 1 <= M <= 20 ; 0 <= A_{i,j} <= 1000",
        ),
        (
            "T / T test cases follow: / N / A_1 ... A_N",
            "1 <= T <= 3 ; 1 <= N <= 50 ; 1 <= A_i <= 1000",
        ),
    ] {
        assert_eq!(
            redraft(format, constraints),
            (format.into(), constraints.into())
        );
    }
    let (format, constraints) = redraft(
        "N / u_1 v_1 / ... / u_{N-1} v_{N-1}",
        "2 <= N <= 50 ; tree(u, v)",
    );
    assert_eq!(format, "N / A_1 B_1 / ... / A_{N-1} B_{N-1}");
    assert!(
        constraints.ends_with("B_i <= N ; tree(A, B)"),
        "{constraints}"
    );
}

#[test]
fn inputs_with_no_common_layout_have_no_draft() {
    assert_eq!(draft(&["a b\nc\n", "x\ny z w\nq\n"]), None);
}
