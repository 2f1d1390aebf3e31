//! Which state a name means, and so which state holds which.
//!
//! A plain name means the one state that has it, wherever that lies. Failing that it means a child of the
//! state whose braces are open. A dotted name is a path from the top, or else from the open state.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::internal::model::NodeId;

/// A position in [`Names::states`].
pub(super) type StateIndex = usize;

/// The diagram itself.
pub(super) const TOP: StateIndex = 0;

/// A state, and one of the parts that `--` or `||` cut it into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    pub(super) state: StateIndex,
    pub(super) part: usize,
}

#[derive(Default)]
pub(super) struct State<'a> {
    pub(super) name: &'a str,
    pub(super) scope: Scope,
    depth: usize,
    pub(super) has_parts: bool,
    has_namesake: bool,
    /// The shortest way in which the author wrote it.
    written: &'a str,
}

/// The first state with a name. Most uses of a name need no more than this, and so load no [`State`].
struct First {
    state: u32,
    is_only: bool,
    /// Whether it has been written without a path.
    is_bare: bool,
}

pub(super) struct Names<'a> {
    pub(super) states: Vec<State<'a>>,
    /// The node of each state, once it is made.
    pub(super) nodes: Vec<Option<NodeId>>,
    /// How many levels of states there are.
    pub(super) depth: usize,
    pub(super) separator: Option<&'a str>,
    firsts: FxHashMap<SmolStr, First>,
    /// The later states with a name, by their parent and their name.
    namesakes: FxHashMap<(StateIndex, &'a str), StateIndex>,
}

impl<'a> Names<'a> {
    pub(super) fn new() -> Self {
        let (states, nodes, (firsts, namesakes)) = (vec![State::default()], vec![None], Default::default());
        Self { states, nodes, depth: 0, separator: Some("."), firsts, namesakes }
    }

    /// The state that an arrow or a description means.
    pub(super) fn refer(&mut self, name: &'a str, scope: Scope) -> StateIndex {
        if self.states[scope.state].name == name { scope.state } else { self.declare(name, scope) }
    }

    /// As [`Self::refer`], except that the name of the open state makes a new state inside it.
    pub(super) fn declare(&mut self, name: &'a str, scope: Scope) -> StateIndex {
        if let Some(first) = self.firsts.get_mut(name)
            && first.is_only
            && first.state as usize != scope.state
        {
            if !std::mem::replace(&mut first.is_bare, true) {
                self.states[first.state as usize].written = name;
            }
            return first.state as usize;
        }
        let is_path = |&separator: &&str| name.contains(separator) && !name.contains(char::is_whitespace);
        let Some(separator) = self.separator.filter(is_path) else { return self.child(scope, name, name) };
        let path = name.strip_prefix(separator).unwrap_or(name);
        if path.split(separator).any(str::is_empty) {
            return self.child(scope, name, name);
        }
        let first = path.split(separator).next().unwrap_or(path);
        let from_top = path.len() < name.len() || self.find(TOP, first).is_some();
        let mut scope = match self.only(first) {
            _ if from_top => Scope::default(),
            Some(only) => self.states[only].scope,
            None => scope,
        };
        let mut length = 0;
        for step in path.split(separator) {
            length += step.len();
            scope = Scope { state: self.child(scope, step, &path[..length]), part: 0 };
            length += separator.len();
        }
        scope.state
    }

    /// The state with this name, if there is just one.
    fn only(&self, name: &str) -> Option<StateIndex> {
        self.firsts.get(name).filter(|first| first.is_only).map(|first| first.state as usize)
    }

    fn find(&self, parent: StateIndex, name: &str) -> Option<StateIndex> {
        let first = self.firsts.get(name)?.state as usize;
        let is_child = self.states[first].scope.state == parent;
        is_child.then_some(first).or_else(|| self.namesakes.get(&(parent, name)).copied())
    }

    fn child(&mut self, scope: Scope, name: &'a str, written: &'a str) -> StateIndex {
        if let Some(child) = self.find(scope.state, name) {
            if written.len() < self.states[child].written.len() {
                self.states[child].written = written;
            }
            return child;
        }
        let (new, depth) = (self.states.len(), self.states[scope.state].depth + 1);
        self.states.push(State { name, scope, depth, written, ..State::default() });
        self.nodes.push(None);
        self.depth = self.depth.max(depth);
        let entry = First { state: new as u32, is_only: true, is_bare: written.len() == name.len() };
        let first = self.firsts.entry(name.into()).or_insert(entry);
        if first.state as usize != new {
            self.namesakes.insert((scope.state, name), new);
            first.is_only = false;
            (self.states[first.state as usize].has_namesake, self.states[new].has_namesake) = (true, true);
        }
        new
    }

    /// An id that no other state has: the name as written, or the whole path where states share a name.
    pub(super) fn id(&self, index: StateIndex) -> String {
        let state = &self.states[index];
        let keeps_name = || {
            self.firsts.get(state.name).is_some_and(|first| first.state as usize == index)
                && state.written == state.name
                && self.find(TOP, state.name).is_none()
        };
        if !state.has_namesake || keeps_name() {
            return state.written.to_owned();
        }
        let outwards = std::iter::successors(Some(index), |&inner| Some(self.states[inner].scope.state));
        let mut path: Vec<_> =
            outwards.take_while(|&step| step != TOP).map(|step| self.states[step].name).collect();
        path.reverse();
        path.join(self.separator.unwrap_or("."))
    }
}
