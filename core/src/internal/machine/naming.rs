//! What to call nodes, arrows and steps, in the model's own words.

use super::Machine;
use super::step::{Configuration, Move, Step, Trigger};
use crate::internal::duration;
use crate::internal::model::{EdgeId, NodeId, NodeKind, one_line};

impl Machine {
    /// The name of a node. A marker inside a composite state is named after that.
    pub fn node_name(&self, node: NodeId) -> String {
        self.name_of(node).to_owned()
    }

    pub(crate) fn name_of(&self, node: NodeId) -> &str {
        &self.names.get_or_init(|| self.model().nodes().map(|(id, _)| self.make_name(id)).collect())
            [node.index()]
    }

    fn make_name(&self, node: NodeId) -> String {
        let model = self.model();
        let drawn = model.node(node);
        let is_marker = drawn.mentions.is_empty() && (drawn.label.is_empty() || drawn.kind.is_history());
        let owner =
            model.ancestors(node).map(|above| model.node(above)).find(|above| !above.label.is_empty());
        match owner.filter(|owner| is_marker && (owner.kind != NodeKind::Group || model.process.is_some())) {
            Some(owner) => format!("{} of {}", drawn.name(), owner.name()),
            None => drawn.name(),
        }
    }

    /// An id that stays the same when lines move: the author's own, or else the name.
    pub(crate) fn stable_id(&self, node: NodeId) -> &str {
        let drawn = self.model().node(node);
        if drawn.mentions.is_empty() { self.name_of(node) } else { &drawn.id }
    }

    /// Where the model is, in words.
    pub(crate) fn place_name(&self, config: &Configuration) -> String {
        match &self.active_in(config)[..] {
            &[only] => self.node_name(only),
            several => several.iter().map(|&node| self.name_of(node)).collect::<Vec<_>>().join(", "),
        }
    }

    /// `From -> To`.
    pub(crate) fn ends_name(&self, edge: EdgeId) -> String {
        let edge = self.model().edge(edge);
        [self.name_of(edge.from), " -> ", self.name_of(edge.to)].concat()
    }

    /// `From -> To : event [guard]`, or for an activity `From -> To : label`.
    pub fn edge_name(&self, edge: EdgeId) -> String {
        let (drawn, label) = (self.model().edge(edge), self.trigger_label(edge));
        let separator = if label.is_empty() { "" } else { " : " };
        [self.name_of(drawn.from), " -> ", self.name_of(drawn.to), separator, &label].concat()
    }

    /// An arrow's label without its effect.
    pub(crate) fn trigger_label(&self, edge: EdgeId) -> String {
        let edge = self.model().edge(edge);
        match (&edge.event, &edge.guard) {
            _ if self.is_activity() => one_line(&edge.label.text),
            (Some(event), Some(guard)) => format!("{} [{}]", event.text, guard.text),
            (None, Some(guard)) => format!("[{}]", guard.text),
            (event, None) => event.as_ref().map(|event| event.text.clone()).unwrap_or_default(),
        }
    }

    /// What the tester does to take an arrow: a chart's event, or the node that an activity goes on to.
    pub(crate) fn event_name(&self, edge: EdgeId) -> String {
        let drawn = self.model().edge(edge);
        match &drawn.event {
            _ if self.is_activity() => self.node_name(drawn.to),
            Some(event) if !self.drawing.forks(drawn.from) => event.text.clone(),
            _ => self.ends_name(edge),
        }
    }

    pub(crate) fn step_name(&self, step: &Step) -> String {
        match &step.trigger {
            Trigger::Start(_) => "start".to_owned(),
            Trigger::Event(event) => String::from(&**event),
            Trigger::Arrow(edge) => self.event_name(*edge),
            Trigger::Wait(time) => format!("wait {}", duration::show(*time)),
        }
    }

    /// What the tester does in a step: its name, or for a timer `wait 3s (after 30s)`.
    pub(crate) fn instruction(&self, step: &Step) -> String {
        match (&step.trigger, step.waited) {
            (Trigger::Event(label), Some(time)) => format!("wait {} ({label})", duration::show(time)),
            _ => self.step_name(step),
        }
    }

    /// When an arrow fires by itself, as a sentence. `None` unless it waits for a timer or a delayed event.
    pub fn timing(&self, edge: EdgeId) -> Option<String> {
        let mut sent =
            self.timers().filter(|(_, timer)| timer.state.is_none() && self.listens(edge, &timer.label));
        let timer = self.timer(self.timer_of(edge).or_else(|| Some(sent.next()?.0))?);
        let time = duration::show(timer.delay);
        Some(match timer.state.map(|state| self.name_of(state)) {
            Some(state) if timer.repeats => {
                format!("A timer: it is due every {time} while {state} is active.")
            }
            Some(state) => {
                format!("A timer: it is due {time} after {state} is entered, unless {state} is left first.")
            }
            None => format!("The chart sends itself {} with a delay of {time}.", timer.label),
        })
    }

    /// The label of each timer that runs after a move, with the milliseconds until it is due. The next is first.
    pub fn running_timers<'a>(&'a self, at: &'a Move) -> impl Iterator<Item = (&'a str, u64)> {
        at.after.memory().timers.iter().map(|running| (&*self.timer(running.timer).label, running.left))
    }

    /// Whether `name` stands for taking this arrow: as its event, or in an activity as its label or its target.
    pub(crate) fn answers_to(&self, edge: EdgeId, name: &str) -> bool {
        let drawn = self.model().edge(edge);
        match &drawn.event {
            _ if self.is_activity() => {
                self.event_name(edge) == name
                    || self.trigger_label(edge) == name
                    || self.model().node(drawn.to).id == name
            }
            Some(event) if self.drawing.is_executable() => super::chart::listens_for(&event.text, name),
            _ if drawn
                .details()
                .former_event
                .as_deref()
                .is_some_and(|former| !former.is_empty() && former == name) =>
            {
                true
            }
            Some(event) => event.text == name,
            None => self.ends_name(edge) == name,
        }
    }

    /// The time that `name` asks to wait, as `wait 29s` does, unless it is the name of an event.
    pub(crate) fn wait_in(&self, name: &str) -> Option<u64> {
        duration::of_wait(name).filter(|_| !self.model().edges().any(|(edge, _)| self.answers_to(edge, name)))
    }

    /// The triggers of the arrows out of active states that the first release called otherwise. `is_meant` gets an
    /// arrow and its event of that time, which is empty if it had none.
    pub(crate) fn renamed_triggers(
        &self,
        config: &Configuration,
        is_meant: impl Fn(EdgeId, &str) -> bool,
    ) -> Vec<Trigger> {
        let edges = config.nodes().flat_map(|node| self.outgoing(node)).copied();
        let meant = edges.filter(|&edge| {
            self.model().edge(edge).details().former_event.as_ref().is_some_and(|it| is_meant(edge, it))
        });
        meant
            .map(|edge| self.program.event(edge).cloned().map_or(Trigger::Arrow(edge), Trigger::Event))
            .collect()
    }
}
