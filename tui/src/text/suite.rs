//! A suite: its tests, the goals that they miss, and what it all comes to.

use std::io;

use waypath_core::plan::{Status, Suite};

use super::{NAME, PLAIN, counted, line, paragraph, steps};
use crate::commands::generate::Planned;
use crate::output::Output;

pub(crate) fn write(out: &mut Output<'_>, planned: &Planned) -> io::Result<()> {
    let suite: &Suite = &planned.suite;
    for test in &suite.tests {
        out.end_line()?;
        paragraph(out, (NAME, &format!("{}  ", test.id())), (PLAIN, &counted(test.walk().steps(), "step")))?;
        steps::write(out, planned.subject.machine(), test.walk())?;
    }
    for goal in suite.goals.iter().filter(|goal| goal.status != Status::Covered) {
        line(
            out,
            PLAIN,
            &format!("{}: {}: {}", goal.status.name(), goal.name, goal.reason.as_deref().unwrap_or("")),
        )?;
    }
    suite.notes.iter().try_for_each(|note| line(out, PLAIN, note))?;
    line(out, PLAIN, &format!("{}, {}", counted(suite.tests.len(), "test"), counted(suite.steps(), "step")))
}
