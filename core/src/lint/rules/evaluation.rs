use super::Rule;
use crate::diagnostic::Diagnostic;
use crate::lint::findings::Findings;
use crate::work::Cancelled;

pub(super) const RULE: Rule = Rule::new(
    "A guard or an effect fails when it is run",
    "\
Some test comes to a division by zero, a value outside the range of its variable, or a step that never ends. A
guard that fails counts as false, and a variable that cannot be assigned keeps its value.

    @startuml
    ' @var volume: int 0..3 = 0
    [*] --> Playing
    Playing --> Playing : louder / volume = volume + 1
    Playing --> Playing : quieter [volume > 0] / volume = volume - 1
    @enduml

Guard the arrow, here with `[volume < 3]`, or widen the range.
",
)
.searched(check);

fn check(findings: &Findings<'_>, found: &mut Vec<Diagnostic>) -> Result<(), Cancelled> {
    if findings.is_whole {
        found.extend(findings.space.report.faults.iter().cloned());
    }
    Ok(())
}
