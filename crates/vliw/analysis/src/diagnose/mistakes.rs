//! The mistakes that people usually make. Most of these patterns are also normal in tuned code, so
//! they are only looked for among the operations already marked in a wrong run.

use cyclelab_source::Diagnostic;
use cyclelab_source::words::grouped;
use cyclelab_vliw::{Op, ScratchName, Stop};

use super::graph::{Graph, NodeId, OpId};
use super::progress::Progress;
use super::rank::Marks;

/// Looks for the usual mistakes among the marked operations. Gives at most one of each kind, the likeliest
/// first.
pub(super) fn find(graph: &Graph, progress: &Progress, marks: &Marks) -> Vec<Diagnostic> {
    let mut found = Vec::<Diagnostic>::new();
    for op in marks.leading_ops() {
        for node in graph.op(op).nodes.clone().filter(|&node| !progress.is_vouched(node)) {
            let of_input = |input| {
                used_too_early(graph, op, input)
                    .or_else(|| written_twice(graph, input))
                    .or_else(|| overlapping_names(graph, op, input))
                    .or_else(|| never_written(graph, progress, op, input))
            };
            for mistake in graph.node(node).inputs().filter_map(of_input).chain(written_twice(graph, node)) {
                if found.iter().all(|known| known.code != mistake.code) {
                    found.push(mistake);
                }
            }
        }
    }
    found.extend(unstored_outputs(graph));
    if found.is_empty() {
        found.extend(marks.leading_ops().find_map(|op| overwritten_unread(graph, progress, op)));
    }
    found
}

/// Reports a read of the old value in the bundle that writes the new one, where the old cannot have been
/// meant.
fn used_too_early(graph: &Graph, reader: OpId, input: NodeId) -> Option<Diagnostic> {
    let fresh = graph.node(input).successor()?;
    let is_beside = |&writer: &OpId| writer != reader && graph.op(writer).cycle == graph.op(reader).cycle;
    let writer = graph.node(fresh).op().filter(is_beside)?;
    // Constants that take turns in one word are each read a turn late, and the last is never read.
    let is_constant = |node: &NodeId| graph.node(*node).op().is_some_and(|op| graph.slot(op).op == Op::Const);
    let turns = std::iter::successors(Some(fresh), |&node| graph.node(node).successor());
    let is_one_behind = turns.take_while(is_constant).take(256).any(|node| !graph.node(node).is_read);
    let is_branch = graph.slot(reader).op.is_branch();
    if !is_branch && !graph.is_unwritten_scratch(input) && graph.node(fresh).is_read && !is_one_behind {
        return None;
    }
    let (word, old) = (graph.word(input), graph.node(input).value);
    let [early, late] = [reader, writer].map(|op| graph.mention(op));
    let message =
        format!("{word} is used in the bundle that writes it, so {early} sees the old value, {old}");
    let hint = format!("Writes land at the end of a bundle. Move this at least one bundle after {late}.");
    Some(graph.error(reader, "used-in-same-bundle", message, hint))
}

/// Reports two writes to one word in one bundle, if `node` is either of them.
fn written_twice(graph: &Graph, node: NodeId) -> Option<Diagnostic> {
    let op = graph.node(node).op()?;
    let location = graph.node(node).location()?;
    let is_beside = |other: &OpId| {
        graph.op(*other).cycle == graph.op(op).cycle && graph.op(*other).bundle == graph.op(op).bundle
    };
    let mut neighbours =
        (0..op).rev().take_while(is_beside).chain((op + 1..graph.ops.len() as OpId).take_while(is_beside));
    let other = neighbours.find(|&other| {
        graph.op(other).nodes.clone().any(|node| graph.node(node).location() == Some(location))
    })?;
    let (lost, kept) = (op.min(other), op.max(other));
    let (word, loser) = (graph.word(node), graph.mention(lost));
    let message = format!("{word} is written twice in one bundle, so the result of {loser} is lost");
    let hint = format!("The later slot wins: {}. Give one of them a word of its own.", graph.mention(kept));
    Some(graph.error(lost, "written-twice", message, hint))
}

/// Reports a value that was written under one scratch name and read under another.
fn overlapping_names(graph: &Graph, reader: OpId, input: NodeId) -> Option<Diagnostic> {
    let (names, config) = (&graph.run.program().names, graph.run.config());
    let writer = graph.node(input).op()?;
    let word = graph.node(input).location().filter(|&location| location < graph.run.memory_base())?
        % config.scratch_words;
    let covers = |name: &&ScratchName| (name.start..name.end()).contains(&word);
    let written = graph.slot(writer).write()?;
    let read = graph.slot(reader).reads().find(|read| read.addresses().contains(&word.into()))?;
    let (written_as, read_as) = (names.find(written.start)?, names.find(read.start)?);
    let mut sharing = names.all().iter().filter(covers);
    let span = |name: &ScratchName| format!("`{}` (words {} to {})", name.name, name.start, name.end() - 1);
    let (message, hint) = if let (Some(first), Some(second)) = (sharing.next(), sharing.next()) {
        let both = format!("{} and {}", span(first), span(second));
        (format!("{both} overlap in scratch"), "Give each name words of its own.")
    } else if !covers(&written_as) && written_as != read_as && graph.slot(writer).op != Op::VLoad {
        let message = format!("a vector runs past the end of {} into `{}`", span(written_as), read_as.name);
        (message, "A vector needs a name of 8 words.")
    } else {
        return None;
    };
    let message =
        format!("{message}: {} overwrites what {} reads", graph.mention(writer), graph.mention(reader));
    Some(graph.error(writer, "overlapping-names", message, hint))
}

/// Reports a read of a scratch word that nothing has written. Scratch starts as zeros, which tuned code
/// relies on, so a word that has served well as a zero is left alone, unless it is a stray among named words.
fn never_written(graph: &Graph, progress: &Progress, reader: OpId, input: NodeId) -> Option<Diagnostic> {
    let names = &graph.run.program().names;
    let may_be_meant =
        progress.is_proven(input) && (names.all().is_empty() || names.find(input.into()).is_some());
    (graph.is_unwritten_scratch(input) && !may_be_meant).then(|| {
        let (word, mention) = (graph.word(input), graph.mention(reader));
        let message = format!("{word} is read before anything writes it, so {mention} gets 0");
        let hint = match graph.node(input).successor().and_then(|first| graph.node(first).op()) {
            Some(writer) => format!("It is first written later, by {}.", graph.mention(writer)),
            None => {
                "Operands are scratch addresses, never numbers: put a number in scratch with `load const`."
                    .to_owned()
            }
        };
        graph.error(reader, "read-before-write", message, hint)
    })
}

/// Reports an item's own work that is lost, unread, to a later write: what two temporaries that share a word
/// look like.
fn overwritten_unread(graph: &Graph, progress: &Progress, op: OpId) -> Option<Diagnostic> {
    let node = graph.op(op).nodes.start;
    let is_lost =
        graph.op(op).nodes.clone().all(|lane| !graph.node(lane).is_read) && graph.slot(op).write().is_some();
    let successor = graph.node(node).successor().filter(|_| is_lost)?;
    let (own, later) = (progress.lineage(node)?, progress.lineage(successor)?);
    let overwriter = graph.node(successor).op().filter(|_| own == later)?;
    let [lost, kept] = [op, overwriter].map(|op| graph.mention(op));
    let message = format!("the result of {lost} is never read: {kept} overwrites it");
    Some(graph.error(overwriter, "overwritten", message, "Two temporaries may have the same address."))
}

fn unstored_outputs(graph: &Graph) -> Vec<Diagnostic> {
    let items = graph.reference.items();
    let is_unstored = |&item: &u32| graph.node(graph.output(item)).op().is_none();
    let unstored: Vec<_> =
        items.clone().filter(is_unstored).filter(|_| graph.stop == Ok(Stop::Finished)).collect();
    let (Some(first), Some(last)) = (unstored.first(), unstored.last()) else { return Vec::new() };
    let (who, total) = (graph.reference.item, grouped(items.len()));
    let which = match unstored.len() {
        1 => format!("{who} {first}"),
        count if count as u32 == last - first + 1 => format!("{who}s {first} to {last}"),
        _ => format!("from {who} {first} on"),
    };
    let message = format!("{} of the {total} outputs never stored: {which}", grouped(unstored.len()));
    let hint = format!(
        "Every {who} is graded. Check that the loops cover the whole batch, and where each store goes."
    );
    let mut found = vec![Diagnostic::error("outputs-not-stored", message).hint(hint)];
    let core_id = (0..graph.ops.len() as OpId).find(|&op| graph.slot(op).op == Op::CoreId);
    if let Some(op) = core_id.filter(|_| graph.run.config().cores == 1) {
        let message = "the program shares its work out by `coreid`, but the machine has one core".to_owned();
        found.insert(0, graph.error(op, "one-core", message, "Core 0 must do all of the work."));
    }
    found
}
