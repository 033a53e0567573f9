//! Reads `new` and `delete`.

use super::initialisers::Initialiser;
use super::operand::Operand;
use super::types::{Kind, Type};
use super::{Angle, Parser};
use crate::{Error, Expr, Fallible, Scalar, Site};

impl Parser {
    /// Reads `new T`, `new T[n]` or `new (address) T`, with any initialiser.
    pub(super) fn allocation(&mut self) -> Fallible<Operand> {
        let site = self.advance().site;
        let place = self.is("(").then(|| self.bracketed(Self::expression)).transpose()?;
        let base = self.specifiers(None)?.ty;
        let mut ty = self.pointers(base)?.unqualified();
        let mut steps = Vec::new();
        let count = self.accept("[").then(|| self.count_of_elements(&mut steps)).transpose()?;
        ty = self.array_bounds(ty)?;
        let initialiser = self.optional_initialiser()?;

        let elements = count.clone().unwrap_or(Operand::size_t(1, site));
        let size = Operand::size_t(self.measure(&ty, site)?.0.into(), site);
        let room = match place {
            Some(place) => place,
            None if count.is_some() && initialiser.is_some() => {
                self.call_runtime("calloc", vec![elements, size], site)?
            }
            None => {
                let bytes = self.binary("*", elements, size, site)?;
                self.call_runtime("malloc", vec![bytes], site)?
            }
        };
        let pointer =
            self.cast(room, ty.clone().pointer(), site).and_then(|pointer| self.kept(pointer, &mut steps))?;
        match count {
            Some(count) => {
                self.initialise_elements(&pointer.expr, &ty, count, initialiser, site, &mut steps)?;
            }
            None => self.initialise(&pointer.expr, &ty, initialiser, &mut steps)?,
        }
        Ok(pointer.after(steps))
    }

    /// Reads the length that follows a `[`, which need not be a constant.
    pub(super) fn count_of_elements(&mut self, steps: &mut Vec<Expr>) -> Fallible<Operand> {
        let count = self.with_angle(Angle::Compares, Self::expression)?;
        self.expect("]")?;
        let count = Operand::value(self.converted(count, &Scalar::U64.into())?, Scalar::U64.into());
        self.kept(count, steps)
    }

    fn initialise_elements(
        &mut self,
        first: &Expr,
        ty: &Type,
        count: Operand,
        initialiser: Option<Initialiser>,
        site: Site,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        let has_values = match &initialiser {
            None => false,
            Some(Initialiser::List(items)) => !items.is_empty(),
            Some(Initialiser::Arguments(arguments)) => !arguments.is_empty(),
            Some(Initialiser::Value(_)) => true,
        };
        if has_values {
            let Some(Ok(length @ 1..)) = count.expr.as_constant().map(u32::try_from) else {
                return Err(Error::unsupported(
                    "values after `new` with a length that is not constant",
                    site,
                ));
            };
            let array = Kind::Array(ty.clone().into(), length).into();
            self.measure(&array, site)?;
            return self.initialise(first, &array, initialiser, steps);
        } else if self.has_defaults(ty) {
            steps.push(self.construct_each(first.clone(), ty, count, site)?);
        }
        Ok(())
    }

    pub(super) fn deletion(&mut self) -> Fallible<Operand> {
        let site = self.advance().site;
        if self.accept("[") {
            self.expect("]")?;
        }
        let pointer = self.unary()?;
        self.call_runtime("free", vec![pointer], site)
    }
}
