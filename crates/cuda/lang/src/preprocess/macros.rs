//! Defines and expands macros.

use std::rc::Rc;

use cyclelab_source::words::{count, excerpt, grouped};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::token::{Kind, Token, tokenize};
use crate::{Error, Fallible, Site};

/// The most tokens that reading and expanding a program may go through.
pub(super) const MAX_TOKENS: usize = 1_000_000;
/// How deeply macros may lie in one another's arguments.
const DEEPEST: usize = 64;
/// The most parameters that a macro may have.
const MAX_PARAMETERS: usize = 128;
const VARIADIC: &str = "__VA_ARGS__";

struct Macro {
    /// It is `None` for a macro that takes no brackets.
    parameters: Option<Vec<Rc<str>>>,
    /// Whether its last parameter takes all the arguments that are left.
    is_variadic: bool,
    body: Vec<Token>,
}

#[derive(Clone, Default)]
pub(super) struct Macros {
    defined: FxHashMap<Rc<str>, Rc<Macro>>,
    /// The macros whose bodies are being read, which are not expanded again.
    open: FxHashSet<Rc<str>>,
    spent: usize,
    /// The next value of `__COUNTER__`.
    counter: u32,
}

/// What is still to be read, the next last.
type Input = Vec<Item>;

enum Item {
    Token(Token),
    /// The end of the body of the macro that has this name.
    End(Rc<str>),
}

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
        let limit = grouped(MAX_TOKENS);
        let message =
            format!("with its macros and headers, the program has too many tokens: the limit is {limit}");
        Err(Error::new(Error::LIMIT, message, site))
    }

    pub fn define(&mut self, name: &Token, rest: &[Token]) -> Fallible {
        let mut made = Macro { parameters: None, is_variadic: false, body: rest.to_vec() };
        if rest.first().is_some_and(|first| first.is("(") && !first.follows_space) {
            let end = rest.iter().take(2 * MAX_PARAMETERS).position(|token| token.is(")"));
            let end =
                end.ok_or_else(|| error!(name.site, "syntax", "this macro's parameters have no `)`"))?;
            let parameter = |tokens: &[Token]| match tokens {
                [dots] if dots.is("...") => Ok(VARIADIC.into()),
                [name] | [name, _]
                    if name.kind == Kind::Name && tokens[1..].iter().all(|dots| dots.is("...")) =>
                {
                    Ok(name.text.clone())
                }
                _ => Err(error!(name.site, "syntax", "a macro's parameters must be names")),
            };
            let names = rest[1..end].split(|token| token.is(",")).filter(|_| end > 1);
            made.parameters = Some(names.map(parameter).collect::<Fallible<_>>()?);
            made.is_variadic = rest[end - 1].is("...");
            made.body.drain(..=end);
        }
        self.defined.insert(name.text.clone(), made.into());
        Ok(())
    }

    pub fn expand(&mut self, tokens: Vec<Token>, files: &[String], depth: usize) -> Fallible<Vec<Token>> {
        let mut output = Vec::with_capacity(tokens.len());
        let mut input: Input = tokens.into_iter().rev().map(Item::Token).collect();
        while let Some(mut token) = self.next(&mut input) {
            let site = token.site;
            let may_expand = token.kind == Kind::Name && !token.is_final;
            match may_expand.then(|| self.defined.get(&token.text).cloned()).flatten() {
                None if token.text.starts_with("__") => token = self.built_in(token, files),
                None => {}
                Some(_) if self.open.contains(&token.text) => token.is_final = true,
                Some(_) if depth > DEEPEST => {
                    return Err(Error::too_many("macros inside one another", DEEPEST, site));
                }
                Some(found) if found.parameters.is_none() || self.is_at_bracket(&mut input) => {
                    let arguments = self.arguments(&token, &found, &mut input)?;
                    let mut body = self.substitute(&found, &arguments, site, files, depth)?;
                    body.iter_mut().take(1).for_each(|first| first.follows_space = token.follows_space);
                    self.open.insert(token.text.clone());
                    input.push(Item::End(token.text));
                    input.extend(body.into_iter().rev().map(Item::Token));
                    continue;
                }
                Some(_) => {}
            }
            output.push(token);
        }
        Ok(output)
    }

    /// What a name such as `__LINE__` stands for. Any other stands for itself.
    fn built_in(&mut self, token: Token, files: &[String]) -> Token {
        let site = token.site;
        match &*token.text {
            "__LINE__" => Token::new(Kind::Number, site.line.to_string(), site),
            "__FILE__" => Token::new(Kind::String, quoted(&files[usize::from(site.file)]), site),
            "__COUNTER__" => {
                self.counter += 1;
                Token::new(Kind::Number, (self.counter - 1).to_string(), site)
            }
            _ => token,
        }
    }

    fn next(&mut self, input: &mut Input) -> Option<Token> {
        loop {
            match input.pop()? {
                Item::Token(token) => return Some(token),
                Item::End(name) => _ = self.open.remove(&name),
            }
        }
    }

    fn is_at_bracket(&mut self, input: &mut Input) -> bool {
        let next = self.next(input);
        let is_bracket = next.as_ref().is_some_and(|next| next.is("("));
        input.extend(next.map(Item::Token));
        is_bracket
    }

    fn arguments(&mut self, name: &Token, called: &Macro, input: &mut Input) -> Fallible<Vec<Vec<Token>>> {
        let Some(parameters) = &called.parameters else { return Ok(Vec::new()) };
        let is_variadic = called.is_variadic;
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        self.next(input);
        loop {
            let token = self
                .next(input)
                .ok_or_else(|| error!(name.site, "syntax", "this use of `{}` has no `)`", name.text))?;
            self.spend(0, name.site)?;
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
            let wanted = count(parameters.len(), "argument");
            let shown = excerpt(&name.text);
            bail!(name.site, "syntax", "the macro `{shown}` takes {wanted}, not {}", arguments.len());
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
                    vec![Token::new(Kind::String, quoted(String::from_iter(spaced).trim()), site)]
                }
                Some(tokens) if follows("##") || next.is_some_and(|next| next.is("##")) => tokens.clone(),
                Some(tokens) => self.expand(tokens.clone(), files, depth + 1)?,
                None => vec![Token { site, ..token.clone() }],
            };
            let is_rest =
                called.is_variadic && called.parameters.iter().flatten().last() == Some(&token.text);
            if follows("##") && is_rest && output.last().is_some_and(|last| last.is(",")) {
                // This is GNU's way to drop the comma before no arguments.
                output.pop_if(|_| tokens.is_empty());
            } else if follows("##")
                && !was_empty
                && !tokens.is_empty()
                && let Some(left) = output.pop()
            {
                let joined = format!("{}{}", left.text, tokens[0].text);
                self.spend(joined.len(), site)?;
                let pasted = tokenize(&joined, site.file, MAX_TOKENS)
                    .map_err(|error| Error { sites: vec![site], ..*error })?;
                let placed = |token| Token { site, follows_space: left.follows_space, ..token };
                tokens.splice(..1, pasted.into_iter().map(placed));
            }
            was_empty = tokens.is_empty() && (was_empty || !follows("##"));
            if let Some(first) = tokens.first_mut().filter(|_| !follows("##")) {
                first.follows_space = token.follows_space;
            }
            self.spend(tokens.iter().map(|token| 1 + token.text.len() / 64).sum(), site)?;
            output.append(&mut tokens);
        }
        Ok(output)
    }
}

/// The string literal that stands for a text.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
