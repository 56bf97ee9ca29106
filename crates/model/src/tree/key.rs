//! A package's scoring as part of a stored key, so the words here must never change.
//! Each type is taken apart in full, so that a new field can't be left out unnoticed.

use grader_files::Key;

use super::{Aggregate, Branch, CaseScoring, Item, PassRule, ReportedScore, Tree};

impl CaseScoring {
    pub(crate) fn add_to(&self, key: &mut Key) {
        let Self {
            full,
            failed,
            reported,
        } = *self;
        let (reported, par) = match reported {
            ReportedScore::Ignored => ("ignored", None),
            ReportedScore::Forbidden => ("forbidden", None),
            ReportedScore::UpToFull => ("up to full", None),
            ReportedScore::Free { par } => ("free", par),
        };
        key.add(format!("price {full} {failed} {reported}"))
            .add_optional(par);
    }
}

impl Tree {
    pub(crate) fn add_to(&self, key: &mut Key) {
        let Self {
            branches,
            case_scorings,
        } = self;
        case_scorings.iter().for_each(|price| price.add_to(key));
        branches.iter().for_each(|branch| branch.add_to(key));
    }
}

impl Branch {
    fn add_to(&self, key: &mut Key) {
        let Self {
            name,
            items,
            aggregate,
            passes,
            stops_at_failure,
            ignored,
            requires,
            range: (least, most),
        } = self;
        let (aggregate, points) = match aggregate {
            Aggregate::Sum => ("sum", None),
            Aggregate::Average => ("average", None),
            Aggregate::Min => ("min", None),
            Aggregate::Max => ("max", None),
            Aggregate::AllOrNothing(points) => ("all or nothing", Some(points)),
            Aggregate::TimesMin(points) => ("times min", Some(points)),
            Aggregate::TimesProduct(points) => ("times product", Some(points)),
        };
        let passes = match passes {
            PassRule::IfAll => "if all",
            PassRule::IfAny => "if any",
            PassRule::Always => "always",
        };
        key.add(format!(
            "branch {aggregate} {passes} {stops_at_failure} {least} {most}"
        ))
        .add(name)
        .add_optional(points)
        .add_optional(*ignored);
        for item in items {
            key.add(match item {
                Item::Case(case) => format!("case {case}"),
                Item::Branch(index) => format!("holds {index}"),
            });
        }
        for index in requires {
            key.add(format!("requires {index}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_is_the_one_that_shards_have_stored() {
        let key_of = |aggregate| {
            let (mut tree, mut branch) = (Tree::new(1), Branch::new("secret", aggregate));
            branch
                .items
                .push(tree.add_case(0, CaseScoring::new(2.5, ReportedScore::UpToFull)));
            tree.add(branch);
            let mut key = Key::default();
            tree.add_to(&mut key);
            key.finish()
        };
        assert_eq!(key_of(Aggregate::Min), "0a76623dd5056a6718fd1d7bad7b0c3d");
        assert_ne!(key_of(Aggregate::Min), key_of(Aggregate::Sum));
    }
}
