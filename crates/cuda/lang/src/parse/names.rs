//! Scopes, and what a name in one stands for.

use std::rc::Rc;

use cyclelab_source::words::{closest, excerpt};
use rustc_hash::FxHashMap;

use super::types::{Kind, Type};
use super::{Operand, Parser};
use crate::{Error, Fallible, Site};

pub(super) type ScopeId = usize;

/// How the names of what is not supported start, each with that feature.
const UNSUPPORTED: [(&[&str], &str); 10] = [
    (&["wmma", "nvcuda", "mma_"], "tensor cores"),
    (&["asm", "__asm"], "statements of inline PTX"),
    (
        &[
            "cublas", "CUBLAS", "cudnn", "curand", "cufft", "cusparse", "thrust", "cub", "cutlass", "cute",
            "nvtx", "nccl", "torch",
        ],
        "libraries",
    ),
    (&["cooperative_groups", "cudaLaunchCooperative"], "cooperative groups"),
    (&["__pipeline", "cuda::"], "asynchronous copies to shared memory, and the rest of libcu++,"),
    (&["__nv_bfloat", "nv_bfloat", "__nv_fp8"], "bfloat16 and 8-bit floats"),
    (&["tex1D", "tex2D", "tex3D", "texture", "cudaTexture", "cudaArray", "surf2D"], "textures"),
    (&["cudaGraph"], "graphs"),
    (&["class", "virtual", "friend", "private", "protected"], "classes"),
    (&["try", "throw"], "exceptions"),
];

#[derive(Default)]
pub(super) struct Scope {
    pub parent: Option<ScopeId>,
    pub names: FxHashMap<Rc<str>, Entity>,
    /// The namespaces that `using namespace` has brought in.
    pub used: Vec<ScopeId>,
}

#[derive(Clone)]
pub(super) enum Entity {
    Namespace(ScopeId),
    Type(Type),
    /// A variable, or a constant such as a template's argument.
    Value(Operand),
    /// The overloads of a function, as indices into the parser's declared functions.
    Functions(Vec<usize>),
    StructTemplate(usize),
    /// The field of this index, in the struct whose scope this is.
    Field(usize),
    /// `threadIdx` or one of its kin, by the number of its `x`.
    Coordinates(u8),
    /// Something whose declaration is not supported. That matters only if it is used.
    Broken(Box<Error>),
}

impl Parser {
    pub(super) fn new_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope { parent: Some(parent), ..Scope::default() });
        self.scopes.len() - 1
    }

    pub(super) fn in_new_scope<T>(&mut self, step: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let outer = self.scope;
        self.scope = self.new_scope(outer);
        let result = step(self);
        self.scope = outer;
        result
    }

    pub(super) fn declare_coordinates(&mut self) {
        for (first, name) in (0..).step_by(3).zip(["threadIdx", "blockIdx", "blockDim", "gridDim"]) {
            self.scopes[0].names.insert(name.into(), Entity::Coordinates(first));
        }
    }

    pub(super) fn declare(&mut self, name: Rc<str>, entity: Entity, site: Site) -> Fallible {
        match (self.scopes[self.scope].names.insert(name.clone(), entity.clone()), entity) {
            (None, _) => Ok(()),
            (Some(Entity::Type(old)), Entity::Type(new)) if old == new => Ok(()),
            _ => Err(Error::new("redefined", format!("`{}` is declared twice here", excerpt(&name)), site)),
        }
    }

    /// What a name is in one scope, or in the namespaces that it uses.
    pub(super) fn member(&self, scope: ScopeId, name: &str) -> Option<&Entity> {
        let scope = &self.scopes[scope];
        scope
            .names
            .get(name)
            .or_else(|| scope.used.iter().rev().find_map(|&used| self.scopes[used].names.get(name)))
    }

    fn enclosing(&self) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(self.scope), |&scope| self.scopes[scope].parent)
    }

    /// What a name is where the parser is. A program's own functions join the runtime's of the same name.
    pub(super) fn look_up(&self, name: &str) -> Option<Entity> {
        let mut found = self.enclosing().find_map(|scope| self.member(scope, name))?.clone();
        if let Entity::Functions(overloads) = &mut found {
            let scopes =
                self.enclosing().flat_map(|scope| self.scopes[scope].used.iter().copied().chain([scope]));
            let is_method = self.declared[overloads[0]].owner.is_some();
            for scope in scopes.filter(|_| !is_method) {
                if let Some(Entity::Functions(more)) = self.scopes[scope].names.get(name) {
                    overloads
                        .extend(Vec::from_iter(more.iter().filter(|it| !overloads.contains(it)).copied()));
                }
            }
        }
        Some(found)
    }

    /// Reads a name such as `x`, `std::max` or `Tile<4>::SIZE`, and gives what it is, with its last part.
    pub(super) fn qualified_name(&mut self) -> Fallible<(Entity, Rc<str>)> {
        let mut within = self.accept("::").then_some(self.global_scope);
        let mut path = String::new();
        loop {
            let site = self.site();
            self.accept("template");
            let name = self.name()?;
            path.push_str(&name);
            let found =
                within.map_or_else(|| self.look_up(&name), |scope| self.member(scope, &name).cloned());
            let entity = match found.ok_or_else(|| self.unknown(&path, site))? {
                Entity::Broken(error) => return Err(error.and(site)),
                Entity::StructTemplate(template) => Entity::Type(self.struct_instance(template, site)?),
                entity => entity,
            };
            within = match &entity {
                Entity::Namespace(scope) => Some(*scope),
                Entity::Type(Type { kind: Kind::Struct(index), .. }) => Some(self.structs[*index].scope),
                // The names of an `enum class` lie beside it.
                Entity::Type(_) => None,
                _ => return Ok((entity, name)),
            };
            if !self.accept("::") {
                return Ok((entity, name));
            }
            path.push_str("::");
        }
    }

    /// The error for a name that is not declared, which says so if it belongs to what is not supported.
    fn unknown(&self, path: &str, site: Site) -> Box<Error> {
        let written = if self.is("::") { format!("{path}::") } else { path.to_owned() };
        // A short word counts only if it is the whole name: `cube` is not the library `cub`.
        let starts = |start: &&str| {
            written.strip_prefix(start).is_some_and(|rest| {
                start.len() > 5 || start.ends_with('_') || !rest.starts_with(char::is_lowercase)
            })
        };
        let name = excerpt(path);
        if let Some((_, feature)) = UNSUPPORTED.iter().find(|(names, _)| names.iter().any(starts)) {
            return Error::new(
                Error::UNSUPPORTED,
                format!("{feature} are not supported, and this uses `{name}`"),
                site,
            );
        }
        let known = self.enclosing().flat_map(|scope| self.scopes[scope].names.keys()).map(|name| &**name);
        let mut known = Vec::from_iter(known);
        known.sort_unstable();
        let is_of_library = path.starts_with("std::")
            || path.starts_with("cuda")
            || path.starts_with("__")
            || ["FILE", "fopen", "string"].contains(&path);
        let error = match is_of_library {
            true => Error::new(
                Error::UNSUPPORTED,
                format!("`{name}` is not among the parts of the libraries that are supported"),
                site,
            ),
            false => Error::new("unknown-name", format!("`{name}` is not declared"), site),
        };
        match closest(path, known) {
            Some(guess) => error.hint(format!("Did you mean `{guess}`?")),
            None => error,
        }
    }
}
