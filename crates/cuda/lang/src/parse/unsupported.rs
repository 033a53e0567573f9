//! Says why a name is not known: it belongs to something that is not supported, or it is misspelt.

use cyclelab_source::words::{closest, excerpt};

use super::names::Entity;
use super::structs::Struct;
use super::{Parser, RUNTIME_SCOPE, ScopeId};
use crate::token::Kind;
use crate::{Error, Site};

/// The names of each feature that is not supported, with spaces between them. A `*` stands for any ending.
const FEATURES: [(&str, &str); 17] = [
    ("tensor cores", "wmma nvcuda mma_sync load_matrix_sync store_matrix_sync"),
    ("statements of inline PTX", "asm __asm __asm__ __cvta_*"),
    (
        "libraries",
        "cublas* CUBLAS* cudnn* CUDNN* curand* cufft* cusparse* cusolver* thrust cub cutlass cute nvtx* \
         nccl* omp_* MPI_* cblas_* cv StopWatch* sdk*",
    ),
    ("libraries such as PyTorch's", "torch at c10 py pybind11 TORCH_* AT_* C10_* PYBIND11_*"),
    ("barriers across a grid or a cluster", "this_cluster __cluster* cudaLaunchCooperative*"),
    ("asynchronous copies to shared memory", "__pipeline* memcpy_async"),
    ("libraries such as libcu++", "cuda"),
    ("8-bit floats", "__nv_fp8*"),
    ("textures", "tex1D* tex2D* tex3D* texture cudaTexture* cudaArray* cudaChannel* surf2D*"),
    ("graphs", "cudaGraph* cudaStreamBeginCapture"),
    ("clocks in device code", "clock64 __nanosleep"),
    ("classes", "class virtual friend private protected dynamic_cast typeid"),
    ("concepts", "concept requires"),
    ("`try` and `catch`", "try catch"),
    ("files and input", "FILE fopen fread fwrite fgets scanf fscanf sscanf getchar cin ifstream ofstream"),
    ("streams that print to a string", "stringstream ostringstream"),
    ("functions with a variable number of arguments", "va_list va_start"),
];
/// The namespaces of the runtime's header, which hold only a part of what the real ones do.
const LIBRARIES: [&str; 2] = ["std", "cooperative_groups"];
/// The old warp functions, which have no mask, and which CUDA no longer has for any of the chips.
const WITHOUT_MASK: [&str; 7] =
    ["__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__any", "__all"];
/// The most names that one build compares misspellings with, which is slow.
const MAX_NAMES_COMPARED: usize = 50_000;

fn feature_of(name: &str) -> Option<&'static str> {
    let fits =
        |pattern: &str| pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start));
    FEATURES.iter().find(|(_, patterns)| patterns.split(' ').any(fits)).map(|(feature, _)| *feature)
}

/// Whether two names differ only in letter case, and in two letters that stand together.
fn differs_slightly(first: &str, second: &str) -> bool {
    let are_same = |(first, second): &(u8, u8)| first.eq_ignore_ascii_case(second);
    let start = first.bytes().zip(second.bytes()).take_while(are_same).count();
    let end = first.bytes().rev().zip(second.bytes().rev()).take_while(are_same).count();
    start + end + 2 >= first.len().max(second.len())
}

impl Parser {
    /// The error for the name that has just been read, whose qualifiers start at the token `start`.
    pub(super) fn unknown(&mut self, start: usize, within: Option<ScopeId>) -> Box<Error> {
        let last = self.tokens[self.at - 1].clone();
        let (name, site) = (&*last.text, last.site);
        let path = excerpt(&String::from_iter(self.tokens[start..self.at].iter().map(|token| &*token.text)));
        // A short word such as `at` is a library only where it is used as a namespace.
        let is_namespace = self.is("::") || self.tokens[start.saturating_sub(1)].is("namespace");
        let is_word = ["at", "py", "cv", "cub", "cute", "cuda"].contains(&name) && !is_namespace;
        if let Some(feature) = feature_of(name).filter(|_| !is_word) {
            let error =
                error!(site, Error::UNSUPPORTED, "{feature} are not supported, and this uses `{path}`");
            let hint = "A `struct` may have constructors, methods and operators.";
            return error.hint_if(name == "class", hint);
        } else if self.peek().kind == Kind::String && ["R", "L", "u8"].contains(&name) {
            return Error::unsupported("raw and wide strings", site);
        } else if WITHOUT_MASK.contains(&name) {
            let error = error!(site, "unknown-name", "CUDA no longer has `{name}`");
            return error.hint(format!("Use `{name}_sync`, which first takes a mask such as 0xffffffff."));
        }

        let scopes = within.map_or_else(|| self.enclosing().collect(), |scope| vec![scope]);
        let is_in = |library: &&str| match (within, self.member(RUNTIME_SCOPE, library)) {
            (Some(scope), Some(Entity::Namespace(library))) => self.outwards(scope).any(|it| it == *library),
            _ => false,
        };
        let error = if LIBRARIES.iter().any(is_in) || name.starts_with("cuda") || name.starts_with("__") {
            let message = format!("`{path}` is not among the parts of the libraries that are supported");
            Error::new(Error::UNSUPPORTED, message, site)
        } else {
            error!(site, "unknown-name", "`{path}` is not declared")
        };
        self.names_compared += scopes.iter().map(|&scope| self.scopes[scope].names.len()).sum::<usize>();
        let searched = scopes.iter().filter(|_| self.names_compared < MAX_NAMES_COMPARED);
        let known = searched
            .flat_map(|&scope| self.scopes[scope].names.keys())
            .map(|name| &**name)
            .filter(|name| !name.contains(' '));

        // A library's name that is far from any here is most likely a real one, and no misspelling.
        let is_near = |guess: &&str| error.code != Error::UNSUPPORTED || differs_slightly(guess, name);
        let guess = closest(name, known).filter(is_near).map(|guess| format!("Did you mean `{guess}`?"));
        let uses_library = scopes
            .iter()
            .flat_map(|&scope| &self.scopes[scope].used)
            .any(|&used| used != RUNTIME_SCOPE && used < self.global_scope);
        let partial = uses_library
            .then(|| "If it is a library's, it is not among the parts that are supported.".to_owned());
        let unread = self.unread_headers_hint().filter(|_| within.is_none());
        let hints = Vec::from_iter([guess, unread.or(partial)].into_iter().flatten());
        error.hint_if(!hints.is_empty(), hints.join(" "))
    }

    /// Says that a name may come from a header that was passed over, if any was.
    fn unread_headers_hint(&self) -> Option<String> {
        let named = self.unread_headers.iter().map(|path| format!("`{}`", excerpt(path)));
        let named = named.reduce(|first, next| format!("{first} or {next}"))?;
        Some(format!(
            "It may come from {named}, which is not among the program's files, and so was passed over. \
             Bring that header with the program, in the same folder."
        ))
    }

    /// The error for a member that the struct of this index does not have.
    pub(super) fn unknown_member(&mut self, index: usize, name: &str, site: Site) -> Box<Error> {
        self.steps += 16 * self.scopes[self.structs[index].scope].names.len() as u64;
        let Struct { full_name, scope, .. } = &self.structs[index];
        let is_own = self.outwards(*scope).any(|scope| scope == self.global_scope);
        // The runtime's vector types are whole, but it has only a part of any other struct.
        let is_vector = matches!(self.member(*scope, "x"), Some(Entity::Field(_)));
        let shown = excerpt(name);
        let error = if is_own || is_vector {
            error!(site, "unknown-name", "`{full_name}` has no member `{shown}`")
        } else {
            let message = format!("`{shown}` is not among the members of `{full_name}` that are supported");
            Error::new(Error::UNSUPPORTED, message, site)
        };
        let members = self.scopes[*scope].names.keys().map(|name| &**name);
        let guess = closest(name, members.filter(|member| is_own || !member.starts_with("__")));
        Box::new(Error { hint: guess.map(|guess| format!("Did you mean `{guess}`?")), ..*error })
    }
}
