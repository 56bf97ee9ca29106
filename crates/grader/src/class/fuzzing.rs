//! A student's saved results, from any bytes.

use std::collections::BTreeMap;
use std::fs;

use super::store::Saved;
use super::{OutputFolder, Store};
use crate::judge::Limits;

/// What is loaded can be held against the limits, and is the same once it is saved again.
pub(crate) fn check_saved_results(output: &OutputFolder, lines: &[u8]) {
    let store = Store::open(output).unwrap();
    fs::write(store.file("a"), lines).unwrap();
    let Some(saved) = store.load("a") else { return };
    let limits = Limits::default();
    let essence = |saved: &Saved| {
        let cases = saved.cases.iter().map(|(key, case)| {
            let facts = (case.verdict, case.earned(), case.stands_under(limits));
            (key.clone(), facts)
        });
        (saved.program.key.clone(), BTreeMap::from_iter(cases))
    };
    store.begin("b", &saved).unwrap();
    assert_eq!(essence(&store.load("b").unwrap()), essence(&saved));
}
