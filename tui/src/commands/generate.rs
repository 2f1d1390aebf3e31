use std::io;
use std::num::NonZeroUsize;

use serde_json::json;
use waypath_core::plan::{self, Options, Suite};

use crate::console::Console;
use crate::failure::Failure;
use crate::formats::{Destination, Format, Report, json};
use crate::input::{Inputs, Subject};
use crate::output::Output;
use crate::selection::Goals;
use crate::{progress, text};

/// Write the shortest set of tests that covers a model
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    goals: Goals,

    /// What starting a test costs, in steps; a higher cost gives fewer, longer tests [default: 0]
    #[arg(long, value_name = "STEPS", help_heading = "Planning")]
    reset_cost: Option<u32>,

    /// The most steps in a test, wherever a goal can be met within that many
    #[arg(long, value_name = "STEPS", help_heading = "Planning")]
    max_length: Option<NonZeroUsize>,

    #[command(flatten)]
    destination: Destination<Planned>,
}

pub(crate) struct Planned {
    pub(crate) subject: Subject,
    pub(crate) suite: Suite,
}

impl Report for Planned {
    const FORMATS: &[Format<Self>] = &[
        Format { name: "text", about: "Tables to read", write: write_text },
        Format { name: "json", about: "For programs", write: write_json },
    ];

    fn subject(&self) -> &Subject {
        &self.subject
    }
}

impl Args {
    pub(crate) fn run(self, console: &mut Console) -> Result<(), Failure> {
        let mut results = Vec::new();
        for subject in self.inputs.subjects(self.goals.depth.get(), console) {
            let mut options = Options::default();
            self.goals.apply(&mut options.selection);
            options.reset_cost = self.reset_cost.map_or(options.reset_cost, u64::from);
            options.max_length = self.max_length.map(NonZeroUsize::get).or(options.max_length);
            let doing = format!("Planning {}", subject.place());
            match progress::during(&doing, |work| {
                plan::generate(subject.machine(), &options, Vec::new(), work)
            }) {
                Ok(suite) => {
                    console.report(subject.sources(), &suite.faults);
                    results.push(Planned { subject, suite });
                }
                Err(error) => console.fail(&Failure::new(format!("{}: {error}", subject.place()))),
            }
        }
        self.destination.finish(results, console)
    }
}

fn write_text(out: &mut Output<'_>, results: &[Planned]) -> io::Result<()> {
    text::sections(out, results, text::suite::write)
}

fn write_json(out: &mut Output<'_>, results: &[Planned]) -> io::Result<()> {
    let suites = results.iter().map(|Planned { subject, suite }| {
        let machine = subject.machine();
        let goals = suite.goals.iter().map(|goal| json!({"name": goal.name, "status": goal.status.name(), "reason": goal.reason, "events": goal.events}));
        let tests = suite.tests.iter().map(|test| {
            let parts = test.walk().parts(machine);
            let steps = test.walk().moves().iter().enumerate().skip(1).map(|(number, taken)| {
                let step = test.walk().step_text(machine, number);
                let inputs: std::collections::BTreeMap<_, _> = step.inputs.into_iter().collect();
                json!({"event": step.event, "edges": taken.edges().map(|edge| edge.to_string()).collect::<Vec<_>>(), "inputs": inputs})
            });
            json!({"id": test.id(), "conditions": parts.conditions, "activities": parts.activities, "state_changes": parts.state_changes, "created": parts.created, "steps": steps.collect::<Vec<_>>()})
        });
        let criteria: Vec<_> = suite.criteria.iter().map(|criterion| criterion.name()).collect();
        json!({"model": subject.model().name(), "criterion": criteria.join(","), "cost": suite.cost, "lower_bound": suite.lower_bound, "goals": goals.collect::<Vec<_>>(), "tests": tests.collect::<Vec<_>>()})
    });
    json::write_list(out, "suites", suites)
}
