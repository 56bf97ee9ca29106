//! Splits a line into tokens that are the same for plain text, Unicode and LaTeX.

use super::{Result, fault};
use crate::ratio::Ratio;

/// This also bounds the depth of every expression.
const MOST_TOKENS: usize = 300;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Number(Ratio),
    /// A number that is written with a point, such as `1.0`.
    Decimal(Ratio),
    Name(String),
    Quoted(String),
    /// The characters of a class such as `[a-z]`.
    Class(String),
    Symbol(&'static str),
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub position: usize,
    /// Whether no blank comes before the token.
    pub is_glued: bool,
}

/// Each meaning, and its spellings. A meaning in letters is a name, and an empty one is a blank.
const SPELLINGS: &[(&str, &str)] = &[
    (
        "...",
        r"... .. … ⋯ ⋮ ⋱ ︙ ··· ・・・ \ldots \cdots \dots \vdots \ddots \dotsc \dotsb",
    ),
    ("<=", r"<= =< ≤ ≦ ⩽ \le \leq \leqq \leqslant &le; &lt;="),
    (">=", r">= ≥ ≧ ⩾ \ge \geq \geqq \geqslant &ge; &gt;="),
    ("!=", r"!= /= ≠ \ne \neq \not="),
    ("=>", r"=> -> ⇒ ⟹ → \implies \Rightarrow \to"),
    ("<", r"< ＜ \lt &lt;"),
    (">", r"> ＞ \gt &gt;"),
    ("=", "= =="),
    ("+", "+"),
    ("-", "- − –"),
    ("*", r"* × · ⋅ ∙ ∗ \times \cdot"),
    ("/", r"/ ÷ \div"),
    ("^", "^ **"),
    ("%", r"% \% \bmod \mod"),
    ("(", "( （"),
    (")", r") ） ⌋ ⌉ \rfloor \rceil"),
    ("{", r"{ \{ \lbrace"),
    ("}", r"} \} \rbrace"),
    ("[", "["),
    ("]", "]"),
    ("|", r"| ∣ \| \lvert \rvert \vert"),
    (",", ", ，"),
    (";", ";"),
    (":", ": ："),
    (".", "."),
    ("_", r"_ \_"),
    ("?", "?"),
    ("!", "!"),
    ("#", r"# \#"),
    ("⌊", r"⌊ \lfloor"),
    ("⌈", r"⌈ \lceil"),
    ("in", r"∈ \in"),
    ("sum", r"∑ Σ \sum"),
    ("frac", r"\frac \dfrac \tfrac"),
    ("min", r"\min"),
    ("max", r"\max"),
    ("gcd", r"\gcd"),
    ("and", r"&& ∧ \land \wedge"),
    ("or", r"|| ∨ \lor \vee"),
    (
        "",
        r"~ • \, \; \! \: \\ \( \) \quad \qquad \left \right \displaystyle \limits \rm",
    ),
];
/// Commands that only choose a font for their argument.
const FONTS: [&str; 8] = [
    r"\rm",
    r"\text",
    r"\textrm",
    r"\mathrm",
    r"\mathit",
    r"\textit",
    r"\mathbf",
    r"\operatorname",
];
/// In a TOML string with double quotes, `\times` arrives as a tab and `imes`.
const SWALLOWED: [(char, &str); 5] = [
    ('\t', r"\t"),
    ('\n', r"\n"),
    ('\r', r"\r"),
    ('\x0c', r"\f"),
    ('\x08', r"\b"),
];
const QUOTES: [(&str, &str); 6] = [
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("“", "”"),
    ("‘", "’"),
    (r"\texttt{", "}"),
];
const SUPERSCRIPTS: (&str, &str) = ("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "0123456789+-n");
const SUBSCRIPTS: (&str, &str) = ("₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₘₙₜₕ", "0123456789+-ijkmnth");

impl Token {
    /// Whether this is the given symbol, or the given word. A word of several letters may have any case.
    pub(super) fn is(&self, text: &str) -> bool {
        match &self.kind {
            Kind::Symbol(symbol) => *symbol == text,
            Kind::Name(name) => name == text || (text.len() > 1 && name.eq_ignore_ascii_case(text)),
            _ => false,
        }
    }

    /// Whether this is one of the words of a list with blanks between them.
    pub(super) fn is_any(&self, texts: &str) -> bool {
        texts.split_whitespace().any(|text| self.is(text))
    }

    pub(super) fn name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name(name) => Some(name),
            _ => None,
        }
    }
}

struct Lexer<'a> {
    rest: &'a str,
    /// The position of the end of the text.
    end: usize,
    tokens: Vec<Token>,
    is_glued: bool,
    /// For each open bracket, whether it is a font's and so makes no token.
    brackets: Vec<bool>,
}

/// `start` is the position of `text` within the whole that errors refer to.
pub(super) fn tokens(text: &str, start: usize) -> Result<Vec<Token>> {
    let mut lexer = Lexer {
        rest: text,
        end: start + text.len(),
        tokens: Vec::new(),
        is_glued: false,
        brackets: Vec::new(),
    };
    while let Some(next) = lexer.rest.chars().next() {
        lexer.step(next)?;
        if let Some(token) = lexer.tokens.get(MOST_TOKENS) {
            return fault(
                token.position,
                format!("this line has over {MOST_TOKENS} words and signs; shorten or split it"),
            );
        }
    }
    Ok(lexer.tokens)
}

fn run_of(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !belongs(c)).unwrap_or(text.len())]
}

fn meaning_of(spelling: &str) -> Option<&'static str> {
    let found = SPELLINGS
        .iter()
        .find(|(_, all)| all.split(' ').any(|own| own == spelling));
    found.map(|&(meaning, _)| meaning)
}

impl Lexer<'_> {
    fn position(&self) -> usize {
        self.end - self.rest.len()
    }

    /// Adds a token that takes `len` bytes.
    fn push(&mut self, kind: Kind, len: usize) {
        self.tokens.push(Token {
            kind,
            position: self.position(),
            is_glued: self.is_glued,
        });
        (self.rest, self.is_glued) = (&self.rest[len..], true);
    }

    fn blank(&mut self, len: usize) {
        (self.rest, self.is_glued) = (&self.rest[len..], false);
    }

    fn follows(&self, text: &str) -> bool {
        self.tokens.last().is_some_and(|last| last.is(text))
    }

    fn step(&mut self, next: char) -> Result<()> {
        let (rest, position) = (self.rest, self.position());
        if let Some((open, close)) = QUOTES.iter().find(|(open, _)| rest.starts_with(open)) {
            let Some((inner, _)) = rest[open.len()..].split_once(close) else {
                return fault(
                    position,
                    format!("this quote is never closed; add `{close}`"),
                );
            };
            self.push(
                Kind::Quoted(inner.into()),
                open.len() + inner.len() + close.len(),
            );
        } else if self.command(next)? || self.script(next)? || self.class() {
        } else if next.is_whitespace() || matches!(next, '\u{200b}' | '\u{feff}') {
            self.blank(next.len_utf8());
        } else if next == '$' {
            self.rest = &rest[1..];
        } else if next.is_ascii_digit() {
            self.number()?;
        } else if next.is_ascii_alphabetic() {
            self.name();
        } else {
            let spellings = SPELLINGS
                .iter()
                .flat_map(|(meaning, all)| all.split(' ').map(move |own| (*meaning, own)));
            match spellings
                .filter(|(_, own)| rest.starts_with(own))
                .max_by_key(|(_, own)| own.len())
            {
                Some((meaning, own)) => self.symbol(meaning, own.len()),
                None if rest.starts_with("\\ ") => self.blank(2),
                None => {
                    return fault(
                        position,
                        format!(
                            "`{}` has no meaning here; if it stands in the input, put it in quotes",
                            next.escape_debug()
                        ),
                    );
                }
            }
        }
        Ok(())
    }

    fn symbol(&mut self, meaning: &'static str, len: usize) {
        match meaning {
            "" => return self.blank(len),
            "⌊" | "⌈" => {
                self.push(
                    Kind::Name(if meaning == "⌊" { "floor" } else { "ceil" }.into()),
                    0,
                );
                return self.symbol("(", len);
            }
            "(" | "{" | "[" => self.brackets.push(false),
            ")" | "}" | "]" if self.brackets.pop() == Some(true) => {
                self.rest = &self.rest[len..];
                return;
            }
            _ => {}
        }
        match meaning.starts_with(char::is_alphabetic) {
            true => self.push(Kind::Name(meaning.into()), len),
            false => self.push(Kind::Symbol(meaning), len),
        }
    }

    /// Reads a LaTeX command whose name is in letters, if one comes next.
    fn command(&mut self, next: char) -> Result<bool> {
        let swallowed = SWALLOWED.iter().find(|(control, _)| *control == next);
        let Some(start) = swallowed
            .map(|&(_, start)| start)
            .or((next == '\\').then_some("\\"))
        else {
            return Ok(false);
        };
        let letters = run_of(&self.rest[1..], |c| c.is_ascii_alphabetic());
        let (command, len) = (format!("{start}{letters}"), 1 + letters.len());
        let argument = self.rest[len..].trim_start().strip_prefix('{');
        match (meaning_of(&command), argument) {
            _ if letters.is_empty() || command == r"\not" => return Ok(false),

            (_, Some(argument)) if FONTS.contains(&&*command) => {
                self.brackets.push(true);
                self.rest = argument;
            }
            (_, Some(argument)) if command == r"\hspace" => {
                self.rest = argument.split_once('}').unwrap_or_default().1;
                self.is_glued = false;
            }
            (Some(meaning), _) => self.symbol(meaning, len),
            _ if swallowed.is_some() => return Ok(false),
            _ => {
                return fault(
                    self.position(),
                    format!(
                        "`{command}` is not a command that is known here; write this without it"
                    ),
                );
            }
        }
        Ok(true)
    }

    /// Reads raised or lowered characters as `^{...}` or `_{...}`.
    fn script(&mut self, next: char) -> Result<bool> {
        for (sign, (small, plain)) in [("^", SUPERSCRIPTS), ("_", SUBSCRIPTS)] {
            if small.contains(next) {
                let run = run_of(self.rest, |c| small.contains(c));
                let plain = run
                    .chars()
                    .filter_map(|c| plain.chars().nth(small.chars().position(|own| own == c)?));
                let position = self.position();
                for token in tokens(&format!("{sign}{{{}}}", String::from_iter(plain)), position)? {
                    self.push(token.kind, 0);
                }
                self.rest = &self.rest[run.len()..];
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads `[a-z]` after `in`. With a comma or `..` inside, the brackets hold an interval instead.
    fn class(&mut self) -> bool {
        let inner = self
            .rest
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'));
        let Some((inner, _)) = inner.filter(|_| self.follows("in")) else {
            return false;
        };
        if inner.contains(',') || inner.contains("..") {
            return false;
        }
        let (mut letters, mut left) = (String::new(), &Vec::from_iter(inner.chars())[..]);
        while !left.is_empty() {
            let (range, len) = match *left {
                [from, '-', to, ..] if from <= to && to.is_ascii() => (from..=to, 3),
                _ => (left[0]..=left[0], 1),
            };
            letters.extend(range);
            left = &left[len..];
        }
        self.push(Kind::Class(letters), inner.len() + 2);
        true
    }

    fn name(&mut self) {
        let mut name = run_of(self.rest, |c| c.is_ascii_alphanumeric());
        let is_after_number = self
            .tokens
            .last()
            .is_some_and(|last| matches!(last.kind, Kind::Number(_) | Kind::Decimal(_)));
        let power = self
            .rest
            .strip_prefix('x')
            .and_then(|rest| rest.trim_start().strip_prefix("10"));
        if is_after_number
            && power
                .is_some_and(|rest| rest.starts_with(|c| c == '^' || SUPERSCRIPTS.0.contains(c)))
        {
            return self.symbol("*", 1);
        }
        // In `A_iB_i`, the `B` starts the next variable.
        if self.follows("_") && name.len() == 2 && self.rest[2..].starts_with('_') {
            name = &name[..1];
        }
        self.push(Kind::Name(name.into()), name.len());
    }

    fn number(&mut self) -> Result<()> {
        let digits_of = |text| run_of(text, |c| c.is_ascii_digit());
        let mut digits = digits_of(self.rest).to_owned();
        let mut rest = &self.rest[digits.len()..];
        let (mut exponent, mut has_point) = (0, false);
        if !self.follows("_") {
            while let Some(group) = self.thousands(rest, digits.len()) {
                digits += &group[..3];
                rest = &group[3..];
            }
            if let Some(fraction) = rest
                .strip_prefix('.')
                .map(digits_of)
                .filter(|it| !it.is_empty())
            {
                digits += fraction;
                (exponent, has_point, rest) =
                    (-(fraction.len() as i128), true, &rest[1 + fraction.len()..]);
            }
            if let Some(signed) = rest.strip_prefix(['e', 'E']) {
                let unsigned = signed.strip_prefix(['+', '-']).unwrap_or(signed);
                let len = signed.len() - unsigned.len() + digits_of(unsigned).len();
                if let Ok(power) = signed[..len].parse::<i32>() {
                    (exponent, has_point, rest) =
                        (exponent + i128::from(power), false, &signed[len..]);
                }
            }
        }
        let mantissa = digits.parse().ok().map(|digits| Ratio::new(digits, 1));
        let number = mantissa
            .zip(Ratio::whole(10).pow(exponent))
            .filter(|(a, b)| !a.is_huge() && !b.is_huge());
        let Some(number) = number
            .map(|(a, b)| a * b)
            .filter(|number| !number.is_huge())
        else {
            return fault(self.position(), super::resolve::TOO_LARGE);
        };
        let kind = if has_point {
            Kind::Decimal(number)
        } else {
            Kind::Number(number)
        };
        self.push(kind, self.rest.len() - rest.len());
        Ok(())
    }

    /// What follows a separator of thousands, if `rest` starts with one.
    fn thousands<'t>(&self, rest: &'t str, digits_so_far: usize) -> Option<&'t str> {
        let separators = [
            ",", " ", "{,}", "\\,", "_", "'", "\u{2009}", "\u{202f}", "\u{a0}",
        ];
        separators.into_iter().find_map(|separator| {
            let group = rest.strip_prefix(separator)?;
            // In `{1,100}` and in `1 100` there are two numbers.
            let may_part = separator == " " || (separator == "," && !self.brackets.is_empty());
            let is_group = run_of(group, |c| c.is_ascii_digit()).len() == 3;
            (is_group
                && (!may_part || group.starts_with('0') || (separator == " " && digits_so_far > 3)))
                .then_some(group)
        })
    }
}
