//! Small changes to a source, each of them a mistake that people make.

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::Node;

use crate::{Grammar, ParseError, children, walk};

/// The most characters of code that the description of a change quotes.
const QUOTED: usize = 40;
/// A constant this large stands for a capacity or for infinity, where one more or less is seldom felt.
const LARGE: u128 = 100_000;

const OPERATORS: [(&str, &[&str]); 12] = [
    ("<", &["<="]),
    ("<=", &["<"]),
    (">", &[">="]),
    (">=", &[">"]),
    ("==", &["!="]),
    ("!=", &["=="]),
    ("+", &["-"]),
    ("-", &["+"]),
    ("+=", &["-=", "="]),
    ("-=", &["+="]),
    ("..", &["..="]),
    ("..=", &[".."]),
];
const OPERATIONS: [&str; 7] = [
    "binary_expression",
    "binary_operator",
    "comparison_operator",
    "range_expression",
    "assignment_expression",
    "augmented_assignment",
    "compound_assignment_expr",
];
/// Code that a solution's answers don't depend on, or where a change only breaks the build.
const LEFT_ALONE: [&str; 7] = [
    "assert_statement",
    "static_assert_declaration",
    "attribute_item",
    "annotation",
    "decorator",
    "throw_statement",
    "raise_statement",
];

/// One change to a source.
#[derive(Clone, Debug, PartialEq)]
pub struct Mutation {
    /// Lines and columns count from 1.
    pub line: usize,
    pub column: usize,
    /// The change in words, such as `< to <=`.
    pub change: String,
    edits: Vec<(Range<usize>, String)>,
}

impl Mutation {
    /// The source with the change made. `text` is the one that the mutation came from.
    pub fn apply(&self, text: &str) -> String {
        let mut mutant = text.to_owned();
        for (range, replacement) in self.edits.iter().rev() {
            mutant.replace_range(range.clone(), replacement);
        }
        mutant
    }
}

struct Mutator<'a> {
    grammar: Grammar,
    text: &'a str,
    found: Vec<Mutation>,
    /// Every narrowing of an integer type, to be made all at once too.
    narrowed: Vec<Mutation>,
}

/// Every mutation of a source, in the order of the text.
pub fn mutations(grammar: Grammar, text: &str) -> Result<Vec<Mutation>, ParseError> {
    let tree = grammar.parse(text)?;
    let mut mutator = Mutator {
        grammar,
        text,
        found: Vec::new(),
        narrowed: Vec::new(),
    };
    let (mut nodes, mut ancestors) = (walk(tree.root_node()), Vec::new());
    while let Some(node) = nodes.next() {
        ancestors.truncate(nodes.depth());
        let parent = ancestors.last().copied().unwrap_or(node);
        if mutator.is_left_alone(node, parent, nodes.field()) {
            nodes.skip_children();
        } else {
            mutator.visit(node, parent, nodes.field());
        }
        ancestors.push(node);
    }
    let Mutator {
        mut found,
        narrowed,
        ..
    } = mutator;
    // Where types must agree, one declaration can't be narrowed alone.
    if let [first, _, ..] = &narrowed[..] {
        let edits = narrowed
            .iter()
            .flat_map(|each| each.edits.clone())
            .collect();
        found.push(Mutation {
            change: format!("{}, everywhere", first.change),
            edits,
            ..first.clone()
        });
    }
    found.extend(narrowed);
    found.sort_by_key(|each| (each.line, each.column));
    let mut seen = HashSet::new();
    found.retain(|each| seen.insert(each.edits.clone()));
    Ok(found)
}

impl<'a> Mutator<'a> {
    fn text(&self, node: Node) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn quote(&self, node: Node) -> String {
        let code = Vec::from_iter(self.text(node).split_whitespace().take(QUOTED)).join(" ");
        match code.char_indices().nth(QUOTED) {
            Some((end, _)) => format!("{}…", &code[..end]),
            None => code,
        }
    }

    /// Replaces `node`, and reports the change at `place`.
    fn mutation(&self, node: Node, place: Node, replacement: &str, change: String) -> Mutation {
        let start = place.start_position();
        let before = &self.text[place.start_byte() - start.column..place.start_byte()];
        let edits = vec![(node.byte_range(), replacement.into())];
        Mutation {
            line: start.row + 1,
            column: before.chars().count() + 1,
            change,
            edits,
        }
    }

    fn replace(&mut self, node: Node, replacement: &str) {
        let change = format!("{} to {replacement}", self.quote(node));
        self.found
            .push(self.mutation(node, node, replacement, change));
    }

    fn is_left_alone(&self, node: Node, parent: Node, field: Option<&str>) -> bool {
        let text = self.text(node);
        LEFT_ALONE.contains(&node.kind())
// In Rust, the 0 of `pair.0` names a field.
|| (node.kind() == "integer_literal" && field == Some("field"))
            || (parent.kind() == "array_declarator" && field == Some("size"))
            || (parent.kind().starts_with("preproc") && field == Some("condition"))
            || (node.kind() == "mod_item" && text.starts_with("mod test"))
            || (node.kind() == "expression_statement"
                && (text.starts_with(['"', '\''])
                    || text.starts_with("assert")
                    || text.starts_with("debug_assert")))
    }

    fn visit(&mut self, node: Node, parent: Node, field: Option<&str>) {
        let (kind, text) = (node.kind(), self.text(node));
        let is_python = self.grammar == Grammar::Python;
        let [yes, no] = match self.grammar {
            Grammar::C => ["1", "0"],
            Grammar::Python => ["True", "False"],
            _ => ["true", "false"],
        };
        match kind {
            "&&" | "||" | "and" | "or" => {
                let sides = ["left", "right"].map(|side| parent.child_by_field_name(side));
                if let [Some(left), Some(right)] = sides {
                    for (dropped, kept) in [(left, right), (right, left)] {
                        let change = format!("drop the condition {}", self.quote(dropped));
                        self.found
                            .push(self.mutation(parent, dropped, self.text(kept), change));
                    }
                }
            }
            "===" => self.replace(node, "!=="),
            "!==" => self.replace(node, "==="),
            _ if !node.is_named() && OPERATIONS.contains(&parent.kind()) => {
                let others = OPERATORS
                    .iter()
                    .filter(|(own, _)| *own == kind)
                    .flat_map(|(_, others)| *others);
                others.for_each(|other| self.replace(node, other));
            }
            "number_literal"
            | "integer"
            | "decimal_integer_literal"
            | "integer_literal"
            | "int_literal"
            | "number"
                if node.is_named() =>
            {
                self.constant(node)
            }
            "preproc_arg" => self.constant(node),
            "true" | "false" if node.is_named() || self.grammar == Grammar::Rust => {
                let opposite = if is_python {
                    [no, yes]
                } else {
                    ["false", "true"]
                };
                self.replace(node, opposite[usize::from(kind == "false")]);
            }
            "identifier" | "field_identifier" | "property_identifier"
                if matches!(field, Some("function" | "name" | "field" | "property"))
                    && !parent.kind().contains("decl")
                    && !parent.kind().contains("defin") =>
            {
                match text {
                    "min" => self.replace(node, "max"),
                    "max" => self.replace(node, "min"),
                    _ => {}
                }
            }
            "call" if text.starts_with("range(") => {
                let arguments = node
                    .child_by_field_name("arguments")
                    .map(children)
                    .unwrap_or_default();
                if let Some(&end) = arguments
                    .get(1)
                    .or(arguments.first())
                    .filter(|end| end.kind() != "integer")
                {
                    ["-", "+"].into_iter().for_each(|sign| {
                        self.replace(end, &format!("{} {sign} 1", self.text(end)))
                    });
                }
            }
            "expression_statement"
            | "break_statement"
            | "continue_statement"
            | "assignment_statement"
            | "inc_statement"
            | "dec_statement" => {
                let empty = match self.grammar {
                    Grammar::Python => "pass",
                    Grammar::Go => "",
                    // Without a semicolon, it is a block or the value of one.
                    Grammar::Rust if !text.ends_with(';') => return,
                    _ => ";",
                };
                let change = format!("drop {}", self.quote(node));
                self.found.push(self.mutation(node, node, empty, change));
            }
            "if_statement"
            | "if_expression"
            | "elif_clause"
            | "conditional_expression"
            | "ternary_expression" => {
                let Some(mut condition) = node.child_by_field_name("condition") else {
                    return;
                };
                if let ("parenthesized_expression" | "condition_clause", [inner]) =
                    (condition.kind(), &children(condition)[..])
                {
                    condition = *inner;
                }
                [yes, no]
                    .into_iter()
                    .for_each(|constant| self.replace(condition, constant));
            }
            "sized_type_specifier"
            | "primitive_type"
            | "type_identifier"
            | "integral_type"
            | "floating_point_type"
                if parent.kind() != "sized_type_specifier" =>
            {
                self.narrow(node)
            }
            _ => {}
        }
    }

    fn constant(&mut self, node: Node) {
        let text = self.text(node).trim_end();
        let digits = text.trim_start_matches('-');
        let (sign, end) = (
            &text[..text.len() - digits.len()],
            digits
                .find(|c: char| !c.is_ascii_digit() && c != '_' && c != '\'')
                .unwrap_or(digits.len()),
        );
        let (digits, suffix) = digits.split_at(end);
        let is_decimal = (digits.len() == 1 || !digits.starts_with('0'))
            && !suffix.starts_with(['.', 'e', 'E', 'x', 'X', 'b', 'B', 'o', 'O', 'f', ' ']);
        let Some(value) = digits
            .replace(['_', '\''], "")
            .parse::<u128>()
            .ok()
            .filter(|_| is_decimal)
        else {
            return;
        };
        let others = match value {
            0 => vec![1],
            1..LARGE => vec![value - 1, value + 1],
            _ => vec![value / 1000],
        };
        for other in others {
            let replacement = format!("{sign}{other}{suffix}");
            self.found.push(self.mutation(
                node,
                node,
                &replacement,
                format!("{text} to {replacement}"),
            ));
        }
    }

    fn narrow(&mut self, node: Node) {
        let wide = Vec::from_iter(self.text(node).split_whitespace()).join(" ");
        let narrow = match &*wide {
            "long" | "long int" | "long long" | "long long int" => "int",
            "unsigned long" | "unsigned long long" | "unsigned long long int" => "unsigned",
            "int64_t" => "int32_t",
            "uint64_t" => "uint32_t",
            "__int128" | "__int128_t" => "long long",
            "i64" => "i32",
            "u64" => "u32",
            "i128" => "i64",
            "u128" => "u64",
            "int64" => "int32",
            "uint64" => "uint32",
            "double" => return self.replace(node, "float"),
            "f64" => return self.replace(node, "f32"),
            _ => return,
        };
        self.narrowed
            .push(self.mutation(node, node, narrow, format!("{wide} to {narrow}")));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that some changes are made, and that every mutant still parses.
    #[track_caller]
    fn assert_changes(grammar: Grammar, text: &str, wanted: &[&str]) -> Vec<String> {
        let all = mutations(grammar, text).unwrap();
        for mutation in &all {
            let mutant = mutation.apply(text);
            assert!(
                mutant != text && !grammar.parse(&mutant).unwrap().root_node().has_error(),
                "{mutant}"
            );
        }
        let changes = Vec::from_iter(all.into_iter().map(|each| each.change));
        for change in wanted {
            assert!(
                changes.iter().any(|own| own == change),
                "{change} is not in {changes:?}"
            );
        }
        changes
    }

    #[test]
    fn every_language_gets_every_kind_of_change() {
        let shared = [
            "< to <=",
            "7 to 6",
            "7 to 8",
            "drop the condition b",
            "+= to -=",
        ];
        let body = "long s = 0; long t = 0; if (a < 7 && b) { s += a; }";
        for (grammar, text, own) in [
            (Grammar::C, format!("void f(int a, int b) {{ {body} }}"), ["long to int", "drop s += a;", "a < 7 && b to 0"]),
            (Grammar::Cpp, format!("void f(int a, bool b) {{ {body} }}"), ["long to int, everywhere", "drop s += a;", "a < 7 && b to true"]),
            (Grammar::Java, format!("class A {{ void f(int a, boolean b) {{ {body} }} }}"), ["long to int", "drop s += a;", "a < 7 && b to false"]),
            (Grammar::Rust, "fn f(a: i64, b: bool) { let mut s = 0; for _ in 0..a { if a < 7 && b { s += a; } } }".into(), ["i64 to i32", "drop s += a;", ".. to ..="]),
            (Grammar::Python, "for i in range(n):\n    if a < 7 and b:\n        s += max(a, i)\n".into(), ["n to n - 1", "drop s += max(a, i)", "max to min"]),
        ] {
            assert_changes(grammar, &text, &[&shared[..], &own].concat());
        }
        assert_changes(
            Grammar::Go,
            "package main\nfunc f(a int64) {\n\tif a < 7 {\n\t\ta++\n\t}\n}\n",
            &["< to <=", "int64 to int32", "drop a++"],
        );
        assert_changes(
            Grammar::JavaScript,
            "if (a === 7) { b = true; }",
            &["=== to !==", "7 to 8", "true to false"],
        );
    }

    #[test]
    fn comments_strings_templates_assertions_and_capacities_are_left_alone() {
        let text = "#include <vector>\n#define MOST 200000\nstd::vector<int> v; int a[100]; // 1 < 2\nconst char *s = \"3 < 4\"; float x = 0.5 * 0x10;\nvoid f() { assert(x < 5); }";
        assert_eq!(assert_changes(Grammar::Cpp, text, &[]), ["200000 to 200"]);
    }

    #[test]
    fn a_change_is_placed_by_line_and_character() {
        let all = mutations(Grammar::Python, "x = y\nprint('é', a < b)\n").unwrap();
        let last = all.last().unwrap();
        assert_eq!((last.line, last.column, &*last.change), (2, 14, "< to <="));
    }
}
