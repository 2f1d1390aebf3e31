//! Declarations, effects and `@requires`, from text to a [`Program`].

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Effect, Op, Program};
use super::{EffectId, PrerequisiteId};
use crate::internal::diagnostic::{Code, Diagnostic, Severity};
use crate::internal::expr::{Assignment, Expr, Mistake, MistakeKind, Parsed, VarId};
use crate::internal::machine::drawing::Drawing;
use crate::internal::machine::tree::Tree;
use crate::internal::model::{Action, EdgeId, Element, Model, ModelKind, NodeKind, Role, Rules, one_line};
use crate::internal::source::Text;

pub(super) struct Compiler<'a> {
    pub(super) model: &'a Model,
    pub(super) tree: &'a Tree,
    pub(super) program: Program,
    pub(super) diagnostics: &'a mut Vec<Diagnostic>,
    /// Variables that are changed inside a folded composite, so that nothing is known of them.
    pub(super) unknowable: FxHashSet<VarId>,
}

impl Program {
    pub(in crate::internal::machine) fn new(drawing: &Drawing, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let (model, tree) = (&*drawing.model, &drawing.tree);
        let program = Self {
            events: model
                .edges()
                .map(|(_, edge)| edge.event.as_ref().map(|event| event.text.as_str().into()))
                .collect(),
            edges: vec![None; model.edge_count()],
            nodes: vec![None; model.node_count()],
            ..Self::default()
        };
        let mut compiler = Compiler { model, tree, program, diagnostics, unknowable: FxHashSet::default() };
        compiler.declare();
        compiler.effects();
        compiler.guards(drawing);
        compiler.timers();
        if model.has_notes() {
            compiler.prerequisites();
            compiler.unsendable_events();
        }
        compiler.invariants();
        compiler.program
    }
}

impl Compiler<'_> {
    pub(super) fn is_strict(&self) -> bool {
        self.model.rules == Rules::Executable || self.model.scripted
    }

    pub(super) fn parse_guard(&self, text: &str) -> Parsed<Expr> {
        let (scope, states) = (&self.program.scope, |name: &str| self.model.find_node(name));
        if self.is_strict() { scope.strict_guard(text, &states) } else { scope.guard(text, &states) }
    }

    pub(super) fn parse_effect(&self, text: &str) -> Parsed<Vec<Assignment>> {
        let (scope, states) = (&self.program.scope, |name: &str| self.model.find_node(name));
        if self.is_strict() { scope.strict_effect(text, &states) } else { scope.effect(text, &states) }
    }

    /// The expression, if there is one. A mistake is reported, and the text then counts as prose.
    pub(super) fn accept<T>(&mut self, parsed: Parsed<T>, text: &Text) -> Option<T> {
        match parsed {
            Parsed::Expression(expression) => return Some(expression),
            Parsed::Prose => {}
            Parsed::Mistake(mistake) => self.report(mistake, text),
        }
        None
    }

    fn report(&mut self, mistake: Mistake, text: &Text) {
        let span = text.piece().slice(mistake.range).span;
        let span = if span.range().is_empty() { text.span } else { span };
        let problem = match mistake.kind {
            MistakeKind::TooLarge => Diagnostic::new(Code::TooLarge, span, mistake.message),
            _ if self.is_strict() => Diagnostic::new(Code::Unsupported, span, mistake.message).with_help(
                "there is no script engine: such a guard may go either way, and such an effect is left out",
            ),
            MistakeKind::UnknownName => Diagnostic::new(Code::UnknownName, span, mistake.message)
                .with_help("declare it with `@input` or `@var`; until then this is read as prose"),
            MistakeKind::Syntax => Diagnostic::new(Code::Syntax, span, mistake.message)
                .with_severity(Severity::Warning)
                .with_help("until it is mended, this is read as prose"),
        };
        self.diagnostics.push(problem.with_suggestion(mistake.suggestion.as_deref()));
    }

    fn declare(&mut self) {
        for declaration in &self.model.directives.declarations {
            let [domain, initial] = [&declaration.domain, &declaration.initial].map(Option::as_ref);
            let [domain_text, initial_text] =
                [domain, initial].map(|part| part.map(|part| part.text.as_str()));
            let (name, is_input) = (&declaration.name, declaration.role == Role::Input);
            if let Err(mistake) = self.program.scope.declare(&name.text, is_input, domain_text, initial_text)
            {
                let span = initial.or(domain).map_or(name.span, |last| name.span.to(last.span));
                let code = match mistake.kind {
                    MistakeKind::TooLarge => Code::TooLarge,
                    _ if self.is_strict() => Code::Unsupported,
                    _ => Code::Syntax,
                };
                self.diagnostics.push(Diagnostic::new(code, span, mistake.message));
            }
        }
    }

    fn effects(&mut self) {
        let model = self.model;
        for (id, edge) in model.edges() {
            let owner = Element::Edge(id);
            self.diagnostics.extend(self.typo_in(edge));
            let Some(details) = &edge.details else { continue };
            let mut ops = self.ops(&details.actions, owner);
            ops.extend(model.notes(owner).effects.iter().map(|text| self.effect(text, owner)));
            if !ops.is_empty() {
                self.program.edge_mut(id).ops = ops;
            }
        }
        let has_names = !self.program.scope.variables().is_empty();
        for (id, node) in model.nodes() {
            let owner = Element::Node(id);
            let (mut entry, exit) = node.behaviour.as_ref().map_or_else(Default::default, |behaviour| {
                (self.ops(&behaviour.entry, owner), self.ops(&behaviour.exit, owner))
            });
            if has_names && node.kind == NodeKind::Action {
                // An action is usually prose, so one that only looks like an assignment gets no warning.
                let parsed = self.program.scope.effect(&node.label, &|name| self.model.find_node(name));
                if matches!(parsed, Parsed::Expression(_)) {
                    entry.push(self.effect(&Text::new(&node.label, node.span), owner));
                }
            }
            entry.extend(model.notes(owner).effects.iter().map(|text| self.effect(text, owner)));
            if !(entry.is_empty() && exit.is_empty()) {
                let code = self.program.node_mut(id);
                (code.entry, code.exit) = (entry, exit);
            }
        }
    }

    fn ops(&mut self, actions: &[Action], owner: Element) -> Vec<Op> {
        let op = |action: &Action| match action {
            Action::Effect(text) => self.effect(text, owner),
            Action::Raise(event) => Op::Raise(event.text.as_str().into()),
            Action::Send(event) => Op::Send(event.text.as_str().into()),
            Action::SendLater { event, delay, id } => self.delayed_send(event, *delay, id.as_ref(), owner),
            Action::Cancel(id) => Op::Cancel(id.text.as_str().into()),
            Action::If(branches) => Op::If(
                branches
                    .iter()
                    .map(|(condition, actions)| {
                        let guard = condition.as_ref().map(|text| self.guard(text));
                        self.program.conditions.extend(guard.iter().filter_map(|guard| guard.expr.clone()));
                        (guard, self.ops(actions, owner))
                    })
                    .collect(),
            ),
        };
        actions.iter().map(op).collect()
    }

    fn effect(&mut self, text: &Text, owner: Element) -> Op {
        let parsed = if self.model.is_mealy { Parsed::Prose } else { self.parse_effect(&text.text) };
        let assignments = self.accept(parsed, text).unwrap_or_default();
        let is_prose =
            |statement: &&str| !statement.is_empty() && self.parse_effect(statement) == Parsed::Prose;
        let prose = if assignments.is_empty() {
            one_line(&text.text)
        } else {
            let statements = text.text.split([';', '\n']).map(str::trim);
            statements.filter(is_prose).collect::<Vec<_>>().join("; ")
        };
        let node = match owner {
            Element::Node(node) => node,
            Element::Edge(edge) => self.model.edge(edge).from,
        };
        if !self.tree.shows(node) {
            self.unknowable.extend(assignments.iter().map(|assignment| assignment.variable));
        }
        self.program.effects.push(Effect {
            wording: one_line(&text.text),
            span: text.span,
            owner,
            prose,
            assignments,
        });
        Op::Effect(EffectId::new(self.program.effects.len() - 1))
    }

    fn prerequisites(&mut self) {
        let model = self.model;
        let mut required: Vec<(EdgeId, &Text)> = Vec::new();
        for (id, edge) in model.edges() {
            let notes = [Element::Edge(id), Element::Node(edge.to)].map(|element| model.notes(element));
            required.extend(notes.into_iter().flat_map(|notes| &notes.requires).map(|event| (id, event)));
        }
        if required.is_empty() {
            return;
        }
        let providers = self.providers();
        for (edge, event) in required {
            let Some(elements) = providers.get(&event.text) else {
                let mut names: Vec<_> = providers.keys().map(String::as_str).collect();
                names.sort_unstable();
                self.diagnostics.push(crate::internal::machine::unknown_event(event, names));
                continue;
            };
            let shows = |element: &Element| match *element {
                Element::Node(node) => self.tree.shows(node),
                Element::Edge(edge) => self.tree.shows(model.edge(edge).from),
            };
            if elements.iter().all(shows) {
                let prerequisite = self.prerequisite(&event.text, elements);
                self.program.edge_mut(edge).requires.push(prerequisite);
            }
        }
    }

    fn prerequisite(&mut self, name: &str, providers: &[Element]) -> PrerequisiteId {
        if let Some(known) = self.program.prerequisites.iter().position(|known| known == name) {
            return PrerequisiteId::new(known);
        }
        let prerequisite = PrerequisiteId::new(self.program.prerequisites.len());
        self.program.prerequisites.push(name.to_owned());
        for &provider in providers {
            match provider {
                Element::Node(node) => self.program.node_mut(node).provides.push(prerequisite),
                Element::Edge(edge) => self.program.edge_mut(edge).provides.push(prerequisite),
            }
        }
        prerequisite
    }

    /// What makes each name happen: a chart's events; an activity's actions and branch labels.
    fn providers(&self) -> FxHashMap<String, Vec<Element>> {
        let mut providers: FxHashMap<String, Vec<Element>> = FxHashMap::default();
        for (id, edge) in self.model.edges() {
            let name = one_line(&edge.event.as_ref().unwrap_or(&edge.label).text);
            for name in edge.details().former_event.iter().map(|former| former.to_string()).chain([name]) {
                providers.entry(name).or_default().push(Element::Edge(id));
            }
        }
        if self.model.kind() == ModelKind::Activity {
            for (id, node) in self.model.nodes() {
                providers.entry(node.name()).or_default().push(Element::Node(id));
                providers.entry(node.id.clone()).or_default().push(Element::Node(id));
            }
        }
        providers
    }
}
