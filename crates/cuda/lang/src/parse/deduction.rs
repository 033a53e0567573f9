//! Deduces a template's arguments from a call, by reading its parameters with stand-ins for what is not
//! known.

use super::operand::Operand;
use super::signatures::{Declared, FunctionTemplate};
use super::template_parameters::{
    MAX_PARAMETERS, Takes, TemplateArgument, TemplateParameter, UNDEDUCED_LENGTH,
};
use super::types::{Kind, Type};
use super::{Parser, ScopeId};
use crate::{Error, Fallible, FunctionId, Site};

/// The arguments that are known so far, one for each of a template's parameters.
type Found = [Option<TemplateArgument>];

impl Parser {
    /// A plain function, or the instance of a template that a call with these arguments means.
    pub(super) fn instance(
        &mut self,
        index: usize,
        explicit: &[TemplateArgument],
        arguments: &[Operand],
        site: Site,
    ) -> Fallible<FunctionId> {
        let Declared { ref name, scope, owner, start, ref template, .. } = self.declared[index];
        let (name, Some(template)) = (name.clone(), template.clone()) else {
            return Ok(self.declared[index].instances[0].1);
        };
        let mut given = Vec::from_iter(explicit.iter().cloned().map(Some));
        let pack = template.parameters.iter().position(|it| it.takes == Takes::Pack);
        if let Some(pack) = pack.filter(|&pack| pack < given.len()) {
            let ty = |argument| if let Some(TemplateArgument::Type(ty)) = argument { Some(ty) } else { None };
            let types = given.drain(pack..).map(ty).collect::<Option<_>>();
            let types = types.ok_or_else(|| error!(site, "template", "this pack takes only types"))?;
            given.push(Some(TemplateArgument::Pack(types)));
        }
        given.resize(given.len().max(template.parameters.len()), None);
        let generality = if given.contains(&None) {
            self.deduce_call(&template, scope, arguments, &mut given, site)?
        } else {
            0
        };
        let (scope, bound) = self.bind(&template.parameters, scope, given, site)?;
        self.spend(self.declared[index].instances.len() / 4)?;
        if let Some((_, known)) = self.declared[index].instances.iter().find(|(known, _)| *known == bound) {
            return Ok(*known);
        }
        let (mut signature, own_site) =
            self.elsewhere(start, scope, |this| this.signature(owner)).map_err(|error| error.and(site))?;
        signature.generality = generality;
        let function = self.add_function(self.instance_name(&name, &bound), own_site, signature)?;
        self.declared[index].instances.push((bound, function));
        Ok(function)
    }

    /// Makes a scope in which each parameter that is not known yet is a stand-in.
    pub(super) fn trial_scope(
        &mut self,
        parameters: &[TemplateParameter],
        outer: ScopeId,
        known: &Found,
        site: Site,
    ) -> Fallible<ScopeId> {
        let stand_in = |index: usize| match parameters[index].takes {
            Takes::Number(_) | Takes::Template => TemplateArgument::Unknown(index),
            Takes::Type | Takes::Pack => TemplateArgument::Type(Kind::Parameter(index).into()),
        };
        let trial =
            known.iter().enumerate().map(|(index, known)| known.clone().or_else(|| Some(stand_in(index))));
        Ok(self.bind(parameters, outer, trial.collect(), site)?.0)
    }

    /// Fills in what the arguments of a call tell, and gives how many of its parameters take any type at all.
    fn deduce_call(
        &mut self,
        template: &FunctionTemplate,
        outer: ScopeId,
        arguments: &[Operand],
        found: &mut Found,
        site: Site,
    ) -> Fallible<usize> {
        let trial = self.trial_scope(&template.parameters, outer, found, site)?;
        self.elsewhere(template.bracket + 1, trial, |this| {
            let mut generality = 0;
            for (position, argument) in arguments.iter().enumerate() {
                let has_pack = template.parameters.last().is_some_and(|last| last.takes == Takes::Pack);
                if has_pack && this.dots_in_item()?.is_some() {
                    this.deduce_pack(&arguments[position..], found)?;
                    return Ok(generality + MAX_PARAMETERS);
                }
                // A parameter that cannot be read yet, such as `typename Traits<T>::type`, tells nothing.
                let pattern =
                    this.attempt(|this| this.parameter(position).map(Some))?.map(|parameter| parameter.ty);
                if let Some(pattern) = pattern.filter(|it| !(argument.is_null() && it.pointee().is_some())) {
                    generality += usize::from(matches!(pattern.referred().kind, Kind::Parameter(_)));
                    if let Some(conflict) = this.deduce_from(&pattern, argument, found) {
                        let name = &template.parameters[conflict].name;
                        let message =
                            format!("the arguments of this call disagree on the template's `{name}`");
                        return Err(Error::new("template", message, site)
                            .hint("Cast one of them, or give the template's arguments in `<>`."));
                    }
                }
                this.skip_item(&[")", ","])?;
                if !this.accept(",") {
                    break;
                }
            }
            Ok(generality)
        })
    }

    /// Reads the parameter that is a pack, and settles the last of `found` from the arguments that it takes.
    fn deduce_pack(&mut self, arguments: &[Operand], found: &mut Found) -> Fallible {
        if found.last() != Some(&None) {
            return Ok(());
        }
        let (pattern, mut types) = (self.parameter(0)?.ty, Vec::new());
        for argument in arguments {
            let mut own = found.to_vec();
            self.deduce_from(&pattern, argument, &mut own);
            let Some(Some(TemplateArgument::Type(ty))) = own.pop() else {
                bail!(argument.expr.site, "template", "this argument does not fit its pack");
            };
            types.push(ty);
        }
        found[found.len() - 1] = Some(TemplateArgument::Pack(types));
        Ok(())
    }

    /// Settles the parameters that `wanted` mentions from the type that is `given` for it. It gives the index
    /// of one that was settled otherwise before, if there is one.
    fn deduce(&self, wanted: &Type, given: &Type, found: &mut Found) -> Option<usize> {
        match (&wanted.kind, &given.kind) {
            (_, Kind::Braces { .. }) => None,
            (Kind::Parameter(index), _) => {
                let ty = Type {
                    is_const: given.is_const && !wanted.is_const,
                    is_volatile: given.is_volatile && !wanted.is_volatile,
                    ..given.unqualified()
                };
                settle(*index, TemplateArgument::Type(ty), found)
            }
            (Kind::Pointer(wanted), Kind::Pointer(given))
            | (Kind::Reference(wanted), Kind::Reference(given)) => self.deduce(wanted, given, found),
            (Kind::Array(wanted, stand_in), Kind::Array(given, length)) => {
                let index = (*stand_in > UNDEDUCED_LENGTH).then(|| (u32::MAX - stand_in) as usize);
                let conflict =
                    index.and_then(|index| settle(index, TemplateArgument::Number((*length).into()), found));
                conflict.or_else(|| self.deduce(wanted, given, found))
            }
            (Kind::Struct(wanted), Kind::Struct(given)) if self.structs[*wanted].is_unknown => {
                let (template, wanted) = self.structs[*wanted].instance_of.as_ref()?;
                let (other, given) = self.structs[*given].instance_of.as_ref()?;
                (template == other).then(|| self.deduce_arguments(wanted, given, found))?
            }
            (Kind::Function(wanted), Kind::Function(given)) if wanted.is_unknown => {
                let mut pairs =
                    wanted.parameters.iter().zip(&given.parameters).chain([(&wanted.result, &given.result)]);
                pairs.find_map(|(wanted, given)| self.deduce(wanted, given, found))
            }
            _ => None,
        }
    }

    /// As [`Self::deduce`], for the argument that is passed for a parameter of type `pattern`.
    fn deduce_from(&self, pattern: &Type, argument: &Operand, found: &mut Found) -> Option<usize> {
        let ty = if pattern.is_reference() { argument.ty.clone() } else { argument.ty.decayed() };
        self.deduce(pattern.referred(), &ty, found)
    }

    /// As [`Self::deduce`], for the arguments of two instances of one template.
    pub(super) fn deduce_arguments(
        &self,
        wanted: &[TemplateArgument],
        given: &[TemplateArgument],
        found: &mut Found,
    ) -> Option<usize> {
        wanted.iter().zip(given).find_map(|pair| match pair {
            (TemplateArgument::Type(wanted), TemplateArgument::Type(given)) => {
                self.deduce(wanted, given, found)
            }
            (TemplateArgument::Unknown(index), number) => settle(*index, number.clone(), found),
            _ => None,
        })
    }

    /// Whether a type mentions a stand-in.
    pub(super) fn is_unknown(&self, ty: &Type) -> bool {
        match &ty.kind {
            Kind::Parameter(_) => true,
            Kind::Array(element, length) => *length >= UNDEDUCED_LENGTH || self.is_unknown(element),
            Kind::Pointer(inner) | Kind::Reference(inner) => self.is_unknown(inner),
            Kind::Struct(index) => self.structs[*index].is_unknown,
            Kind::Function(prototype) => prototype.is_unknown,
            Kind::Void | Kind::Auto | Kind::Scalar(_) | Kind::Braces { .. } => false,
        }
    }

    pub(super) fn is_unknown_argument(&self, argument: &TemplateArgument) -> bool {
        match argument {
            TemplateArgument::Type(ty) => self.is_unknown(ty),
            TemplateArgument::Number(_) | TemplateArgument::Pack(_) | TemplateArgument::Template(_) => false,
            TemplateArgument::Unknown(_) => true,
        }
    }
}

/// Notes an argument, and gives its index if another has been noted there.
fn settle(index: usize, argument: TemplateArgument, found: &mut Found) -> Option<usize> {
    (*found.get_mut(index)?.get_or_insert_with(|| argument.clone()) != argument).then_some(index)
}
