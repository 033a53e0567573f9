//! Defines and expands macros.

use std::rc::Rc;

use cyclelab_source::words::{count, grouped};
use rustc_hash::FxHashMap;

use crate::token::{Kind, Token, tokenize};
use crate::{Error, Fallible, Site};

/// The most tokens that reading and expanding a program may go through.
const MAX_TOKENS: usize = 2_000_000;
/// How deeply macros may lie in one another's arguments.
const DEEPEST: usize = 64;
const VARIADIC: &str = "__VA_ARGS__";

struct Macro {
    /// It is `None` for a macro that takes no brackets.
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Token>,
}

#[derive(Default)]
pub(super) struct Macros {
    defined: FxHashMap<Rc<str>, Rc<Macro>>,
    /// The macros whose bodies are being read, which are not expanded again.
    open: Vec<Rc<str>>,
    spent: usize,
}

/// What is still to be read, the next last. `None` marks the end of a macro's body.
type Input = Vec<Option<Token>>;

impl Macros {
    pub fn has(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub fn remove(&mut self, name: &str) {
        self.defined.remove(name);
    }

    /// Counts tokens against the limit.
    pub fn spend(&mut self, tokens: usize, site: Site) -> Fallible {
        self.spent += tokens + 1;
        if self.spent <= MAX_TOKENS {
            return Ok(());
        }
        Err(Error::new(
            "limit",
            format!("with its macros and headers, the program has over {} tokens", grouped(MAX_TOKENS)),
            site,
        ))
    }

    pub fn define(&mut self, name: &Token, rest: &[Token]) -> Fallible {
        let mut made = Macro { parameters: None, body: rest.to_vec() };
        if rest.first().is_some_and(|first| first.is("(") && !first.follows_space) {
            let end = rest.iter().position(|token| token.is(")"));
            let end =
                end.ok_or_else(|| Error::new("syntax", "this macro's parameters have no `)`", name.site))?;
            let names = rest[1..end].iter().filter(|token| !token.is(","));
            made.parameters = Some(
                names.map(|name| if name.is("...") { VARIADIC.into() } else { name.text.clone() }).collect(),
            );
            made.body.drain(..=end);
        }
        self.defined.insert(name.text.clone(), made.into());
        Ok(())
    }

    pub fn expand(&mut self, tokens: Vec<Token>, files: &[String], depth: usize) -> Fallible<Vec<Token>> {
        let (mut input, mut output): (Input, _) = (tokens.into_iter().rev().map(Some).collect(), Vec::new());
        while let Some(mut token) = self.next(&mut input) {
            let site = token.site;
            let found = self
                .defined
                .get(&token.text)
                .filter(|_| token.kind == Kind::Name && !token.is_final)
                .cloned();
            let is_called = || input.iter().rev().flatten().next().is_some_and(|next| next.is("("));
            match found {
                None if token.is("__LINE__") => token = Token::new(Kind::Number, site.line.to_string(), site),
                None if token.is("__FILE__") => {
                    token = Token::new(Kind::String, format!("{:?}", files[usize::from(site.file)]), site);
                }
                Some(_) if self.open.contains(&token.text) => token.is_final = true,
                Some(_) if depth > DEEPEST => {
                    return Err(Error::new("limit", "these macros are nested too deeply", site));
                }
                Some(found) if found.parameters.is_none() || is_called() => {
                    let arguments = self.arguments(&token, &found, &mut input)?;
                    let body = self.substitute(&found, &arguments, site, files, depth)?;
                    self.open.push(token.text);
                    input.push(None);
                    input.extend(body.into_iter().rev().map(Some));
                    continue;
                }
                _ => {}
            }
            output.push(token);
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Input) -> Option<Token> {
        loop {
            match input.pop()? {
                Some(token) => return Some(token),
                None => _ = self.open.pop(),
            }
        }
    }

    fn arguments(&mut self, name: &Token, called: &Macro, input: &mut Input) -> Fallible<Vec<Vec<Token>>> {
        let Some(parameters) = &called.parameters else { return Ok(Vec::new()) };
        let is_variadic = parameters.last().is_some_and(|last| **last == *VARIADIC);
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        self.next(input);
        loop {
            let token = self.next(input).ok_or_else(|| {
                Error::new("syntax", format!("this use of `{}` has no `)`", name.text), name.site)
            })?;
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            if depth < 0 {
                break;
            } else if depth == 0 && token.is(",") && !(is_variadic && arguments.len() + 1 == parameters.len())
            {
                arguments.push(std::mem::take(&mut current));
            } else {
                current.push(token);
            }
        }
        arguments.extend((!parameters.is_empty() || !current.is_empty()).then_some(current));
        arguments.extend((is_variadic && arguments.len() + 1 == parameters.len()).then(Vec::new));
        if arguments.len() != parameters.len() {
            let message = format!(
                "the macro `{}` takes {}, not {}",
                name.text,
                count(parameters.len(), "argument"),
                arguments.len()
            );
            return Err(Error::new("syntax", message, name.site));
        }
        Ok(arguments)
    }

    /// A macro's body with its arguments in place. Its own tokens are put down to `site`, where it is used.
    fn substitute(
        &mut self,
        called: &Macro,
        arguments: &[Vec<Token>],
        site: Site,
        files: &[String],
        depth: usize,
    ) -> Fallible<Vec<Token>> {
        let argument = |token: &Token| {
            Some(&arguments[called.parameters.as_ref()?.iter().position(|it| *it == token.text)?])
        };
        let mut output = Vec::<Token>::new();
        let mut was_empty = false;
        for (at, token) in called.body.iter().enumerate() {
            let follows = |text| at > 0 && called.body[at - 1].is(text);
            let next = called.body.get(at + 1);
            let mut tokens = match argument(token) {
                _ if token.is("##") || token.is("#") && next.and_then(argument).is_some() => continue,
                Some(tokens) if follows("#") => {
                    let spaced = tokens
                        .iter()
                        .flat_map(|token| [if token.follows_space { " " } else { "" }, &token.text]);
                    let text = String::from_iter(spaced).trim().replace('\\', "\\\\").replace('"', "\\\"");
                    vec![Token::new(Kind::String, format!("\"{text}\""), site)]
                }
                Some(tokens) if follows("##") || next.is_some_and(|next| next.is("##")) => tokens.clone(),
                Some(tokens) => self.expand(tokens.clone(), files, depth + 1)?,
                None => vec![Token { site, ..token.clone() }],
            };
            if follows("##") && token.is(VARIADIC) {
                // This is GNU's way to drop the comma before no arguments.
                output.pop_if(|last| tokens.is_empty() && last.is(","));
            } else if follows("##")
                && !was_empty
                && !tokens.is_empty()
                && let Some(left) = output.pop()
            {
                let joined = format!("{}{}", left.text, tokens[0].text);
                self.spend(joined.len(), site)?;
                tokens.splice(
                    ..1,
                    tokenize(&joined, site.file)?.into_iter().map(|token| Token { site, ..token }),
                );
            }
            was_empty = tokens.is_empty();
            self.spend(tokens.iter().map(|token| 1 + token.text.len() / 64).sum(), site)?;
            output.append(&mut tokens);
        }
        Ok(output)
    }
}
