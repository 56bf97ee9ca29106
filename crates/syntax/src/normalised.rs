//! A source as the tokens that survive a disguise: no comments, layout, imports, modifiers or wording.

use tree_sitter::Node;

use crate::names::is_one_of;
use crate::{Grammar, ParseError, walk};

const PUNCTUATION: &str = "( ) { } ] ; , : . :: -> ?.";
/// The kinds of node that can be added, dropped or reordered without a thought.
const INCIDENTAL: &str = "access_specifier hash_bang_line import import_declaration import_from_statement import_statement \
    line_continuation modifier modifiers package_clause package_declaration package_header preproc_include shebang \
    storage_class_specifier type_qualifier use_declaration using_declaration using_directive visibility_modifier";
const FUNCTIONS: &str = "constructor_declaration function_declaration function_definition function_item \
    local_function_statement method_declaration method_definition";
const ARGUMENTS: &str = "argument_list arguments value_arguments";
const CALLS: &str = "call call_expression invocation_expression method_invocation new_expression object_creation_expression";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NormalToken<'a> {
    pub role: Role<'a>,
    /// Counted from 1.
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role<'a> {
    /// A keyword, an operator or a number. Every string is the same one of these.
    Fixed(&'a str),
    Name(&'a str),
    /// A name that is called here.
    Call(&'a str),
    /// Where a function starts or ends.
    Boundary,
}

impl Grammar {
    pub fn normal_tokens(self, text: &str) -> Result<Vec<NormalToken<'_>>, ParseError> {
        let tree = self.parse(text)?;
        let (mut tokens, mut nodes) = (Vec::<NormalToken>::new(), walk(tree.root_node()));
        // The kind of each node above the current one, and the depth of each function among them.
        let (mut above, mut functions) = (Vec::new(), Vec::new());
        while let Some(node) = nodes.next() {
            let (kind, depth, line) = (node.kind(), nodes.depth(), node.start_position().row + 1);
            let mut add = |role| tokens.push(NormalToken { role, line });
            while functions.pop_if(|function| *function >= depth).is_some() {
                add(Role::Boundary);
            }
            above.truncate(depth);
            let (parent, own) = (
                above.last().copied().unwrap_or(""),
                text.get(node.byte_range()).unwrap_or(""),
            );
            above.push(kind);
            if !node.is_named() {
                if node.child_count() == 0 && !own.trim().is_empty() && !is_one_of(own, PUNCTUATION)
                {
                    add(Role::Fixed(own));
                }
            } else if kind.ends_with("identifier") && node.child_count() == 0 {
                add(Role::Name(own));
            } else if kind.ends_with("comment")
                || is_one_of(kind, INCIDENTAL)
                || (depth == 1 && is_prototype(node))
            {
                nodes.skip_children();
            } else if kind.contains("string") || kind == "preproc_arg" {
                // A string that stands alone is a docstring.
                if !is_one_of(parent, "block expression_statement module") {
                    add(Role::Fixed("\"\""));
                }
                nodes.skip_children();
            } else if node.child_count() == 0 {
                add(Role::Fixed(own));
            } else if is_one_of(kind, FUNCTIONS) || names_a_lambda(node, kind) {
                add(Role::Boundary);
                functions.push(depth);
            } else if is_one_of(kind, ARGUMENTS)
                && is_one_of(parent, CALLS)
                && let Some(last) = tokens.last_mut()
                && let Role::Name(name) = last.role
            {
                last.role = Role::Call(name);
            }
        }
        Ok(tokens)
    }
}

/// Moving a function in C takes a prototype, which says nothing that the function doesn't.
fn is_prototype(node: Node) -> bool {
    let mut declarators =
        std::iter::successors(Some(node), |outer| outer.child_by_field_name("declarator"));
    node.kind() == "declaration" && declarators.any(|inner| inner.kind() == "function_declarator")
}

/// Whether the node is JavaScript's `const f = () => ...`.
fn names_a_lambda(node: Node, kind: &str) -> bool {
    let value = || node.named_child(0)?.child_by_field_name("value");
    kind == "lexical_declaration" && value().is_some_and(|value| value.kind().contains("function"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(grammar: Grammar, text: &str) -> String {
        let word = |token: NormalToken| match token.role {
            Role::Fixed(text) => text.to_owned(),
            Role::Name(_) => "N".into(),
            Role::Call(name) => format!("{name}()"),
            Role::Boundary => "|".into(),
        };
        Vec::from_iter(grammar.normal_tokens(text).unwrap().into_iter().map(word)).join(" ")
    }

    #[test]
    fn each_language_keeps_only_its_keywords_operators_numbers_and_calls() {
        for (grammar, text, expected) in [
            (
                Grammar::C,
                "#include <a.h>\nint *f(int);\nstatic int g(int a) { /* x */ return h(a, \"s\") + 1; }\nint z;",
                r#"| int N int N return h() N "" + 1 | int N"#,
            ),
            (
                Grammar::Cpp,
                "using namespace std;\nint f() { V a(2); return (a.size()); }",
                "| int N N N 2 return N size()",
            ),
            (
                Grammar::CSharp,
                "using System;\nclass A { public static int F() { return G(\"s\"); } // x\n}",
                r#"class N | int N return G() "" |"#,
            ),
            (
                Grammar::Go,
                "package main\nimport \"fmt\"\nfunc f() { fmt.Println(`s`, 2) }\n",
                r#"| func N N Println() "" 2"#,
            ),
            (
                Grammar::Java,
                "import a.B;\npublic class A { /** x */ void f() { new B(1).go(); } }",
                "class N | void N new B() 1 go() |",
            ),
            (
                Grammar::JavaScript,
                "const f = (a) => g(`s`);\nlet b;",
                r#"| const N = N => g() "" | let N"#,
            ),
            (
                Grammar::Kotlin,
                "import a.b\n// x\nprivate fun f(a: Int) { println(\"s\") }\n",
                r#"| fun N N N println() """#,
            ),
            (
                Grammar::Python,
                "import os\ndef f(a):\n    'doc'\n    return len(a[0]) # x\nb = 's'\n",
                r#"| def N N return len() N [ 0 | N = """#,
            ),
            (
                Grammar::Rust,
                "use a::b;\n/// x\npub fn f() -> u8 { g(\"s\").len() }",
                r#"| fn N u8 g() "" len()"#,
            ),
        ] {
            assert_eq!(shown(grammar, text), expected, "{grammar:?}");
        }
    }
}
