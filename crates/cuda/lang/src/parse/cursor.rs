//! Moves through the tokens.

use std::rc::Rc;

use cyclelab_source::words::excerpt;

use super::expressions::CASTS;
use super::names::Entity;
use super::{Angle, Parser};
use crate::token::{Kind, Token};
use crate::{Error, Fallible, Site};

impl Parser {
    pub(super) fn peek(&self) -> &Token {
        self.ahead(0)
    }

    pub(super) fn ahead(&self, distance: usize) -> &Token {
        &self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub(super) fn site(&self) -> Site {
        self.peek().site
    }

    pub(super) fn is(&self, text: &str) -> bool {
        self.peek().is(text)
    }

    pub(super) fn advance(&mut self) -> Token {
        let token = self.peek().clone();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        self.steps += 1;
        token
    }

    /// Takes the next token if it is `text`, and says whether it was.
    pub(super) fn accept(&mut self, text: &str) -> bool {
        self.is(text) && self.advance().kind != Kind::End
    }

    pub(super) fn expect(&mut self, text: &str) -> Fallible {
        if self.accept(text) {
            return Ok(());
        }
        let mut error = self.unexpected(&format!("`{text}`"));
        // A missing semicolon belongs to the line before.
        let previous = self.tokens[self.at.saturating_sub(1)].site;
        if text == ";" && previous.line != self.site().line {
            error.sites[0] = previous;
        }
        Err(error)
    }

    pub(super) fn name(&mut self) -> Fallible<Rc<str>> {
        if self.peek().kind == Kind::Name { Ok(self.advance().text) } else { Err(self.unexpected("a name")) }
    }

    /// The error at the next token for a feature, named in the plural, that is not supported.
    pub(super) fn unsupported(&self, feature: &str) -> Box<Error> {
        Error::unsupported(feature, self.site())
    }

    pub(super) fn unexpected(&self, wanted: &str) -> Box<Error> {
        let found = if self.peek().kind == Kind::End {
            "the end of the file".to_owned()
        } else {
            format!("`{}`", excerpt(&self.peek().text))
        };
        error!(self.site(), "syntax", "expected {wanted}, but found {found}")
    }

    /// Reads items with commas between them, up to and with `close`.
    pub(super) fn list_until<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Fallible<T>,
    ) -> Fallible<Vec<T>> {
        let mut items = Vec::new();
        self.with_angle(if close == ">" { Angle::EndsTemplate } else { Angle::Compares }, |this| {
            while !this.accept(close) {
                items.push(item(this)?);
                if !this.accept(",") {
                    return this.expect(close);
                } else if close != "}" && this.is(close) {
                    return Err(this.unexpected("more after the comma"));
                }
            }
            Ok(())
        })?;
        Ok(items)
    }

    /// Passes over one token, or over all up to the bracket that closes it.
    pub(super) fn skip_group(&mut self) -> Fallible {
        let (open, mut depth) = (self.peek().clone(), 0);
        loop {
            let token = self.advance();
            match &*token.text {
                _ if token.kind == Kind::End => {
                    bail!(open.site, "syntax", "this `{}` is never closed", open.text);
                }
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
            if depth <= 0 {
                return Ok(());
            }
        }
    }

    /// Passes over tokens, and all in brackets, until one of `ends` is next.
    pub(super) fn skip_until(&mut self, ends: &[&str]) -> Fallible {
        while !ends.contains(&&*self.peek().text) {
            if self.peek().kind == Kind::End {
                return Err(self.unexpected(&format!("`{}`", ends[0])));
            }
            self.skip_group()?;
        }
        Ok(())
    }

    /// As [`Self::skip_until`], but it passes over a template's arguments too, commas and all.
    pub(super) fn skip_item(&mut self, ends: &[&str]) -> Fallible {
        let mut open = 0;
        while open > 0 || !ends.contains(&&*self.peek().text) {
            match &*self.peek().text {
                "" | ";" | ")" | "]" | "}" => {
                    return Err(self.unexpected(&format!("`{}`", if open > 0 { ">" } else { ends[0] })));
                }
                "<" if self.is_after_template_name() => open += 1,
                ">" if open > 0 => open -= 1,
                _ => {}
            }
            self.skip_group()?;
        }
        Ok(())
    }

    fn is_after_template_name(&self) -> bool {
        let behind = |distance| &*self.tokens[self.at.saturating_sub(distance)].text;
        let is_value = || {
            matches!(self.look_up(behind(1)), Some(Entity::Value(_) | Entity::Local(..) | Entity::Field(_)))
        };
        CASTS.contains(&behind(1))
            || behind(1) == "template"
            || behind(3) == "std"
            || self.template_names.contains(behind(1)) && !is_value()
    }

    /// Reads something if that can be done, and otherwise stays where it is. Only a limit is an error.
    pub(super) fn attempt<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Fallible<Option<T>>,
    ) -> Fallible<Option<T>> {
        let start = (self.at, self.scope);
        match read(self) {
            Ok(Some(found)) => return Ok(Some(found)),
            Err(error) if error.code == Error::LIMIT => return Err(error),
            _ => (self.at, self.scope) = start,
        }
        Ok(None)
    }

    /// Reads something in round brackets.
    pub(super) fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        self.expect("(")?;
        let value = self.with_angle(Angle::Compares, inside)?;
        self.expect(")").map(|()| value)
    }

    /// Passes over the rest of a declaration: to its semicolon, or to the end of its body.
    pub(super) fn skip_declaration(&mut self) -> Fallible {
        self.skip_until(&[";", "{"])?;
        while self.is("{") {
            self.skip_group()?;
            // A constructor's list may have braces of its own before those of its body.
            if self.is(",") {
                self.skip_until(&[";", "{"])?;
            }
        }
        self.accept(";");
        Ok(())
    }
}
