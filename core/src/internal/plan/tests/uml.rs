//! What the less common parts of a UML state chart do.

use std::collections::BTreeSet;

use super::{check, figures, reasons, suite, suite_with};
use crate::internal::criteria::{Criterion, Selection};
use crate::internal::machine::Machine;
use crate::internal::plan::{Options, Status, simulate};
use crate::internal::scripts::{Stepper, parse_seq};
use crate::internal::source::FileId;
use crate::internal::testing::plantuml;

/// The active states after events that must all be taken.
#[track_caller]
fn after(machine: &Machine, events: &str) -> String {
    let run = simulate(machine, &events.split_whitespace().map(str::to_owned).collect::<Vec<_>>());
    assert_eq!(run.refused, []);
    run.states.last().unwrap().iter().map(|&node| machine.node_name(node)).collect::<Vec<_>>().join(" ")
}

/// What each step of a written test expects, the start first.
#[track_caller]
fn expected(machine: &Machine, line: &str) -> Vec<String> {
    let walk = Stepper::new(machine).run("test", &parse_seq(FileId::MAIN, line)[0]).unwrap();
    (0..=walk.steps()).map(|number| walk.step_text(machine, number).expected().join("; ")).collect()
}

const TWO_REGIONS: &str =
    "[*] --> P\nstate P {\nstate A\n[*] --> A\nA --> B : a\n--\nstate C\n[*] --> C\nC --> D : c\n}\n";

#[test]
fn an_internal_transition_leaves_and_enters_nothing() {
    let machine = plantuml("[*] --> A\nA : entry / in\nA : exit / out\nA : ping / pong\nA --> A : again");
    assert_eq!(expected(&machine, "ping, again"), ["in", "In A; pong", "In A; out; in"]);
    assert_eq!(figures(&machine, Criterion::Transitions), (2, 2, true));
}

#[test]
fn an_internal_transition_in_either_region_hides_an_outer_arrow() {
    for (state, way_on) in [("A", "a"), ("C", "c")] {
        for effect in ["beep", "defer"] {
            let machine = plantuml(&format!("{TWO_REGIONS}P --> Out : stop\n{state} : stop / {effect}"));
            assert_eq!(after(&machine, "stop"), "A C");
            assert_eq!(after(&machine, &format!("{way_on} stop")), "Out");
        }
    }
}

const QUEUE: &str = "[*] --> Busy\nBusy : job / defer\nBusy : quit / defer\nBusy --> Idle : done\n\
                     Idle --> Busy : job\nIdle --> Off : quit";

#[test]
fn deferred_events_fire_in_order_once_nothing_defers_them() {
    let machine = plantuml(QUEUE);
    assert_eq!(after(&machine, "quit job done"), "Off");
    assert_eq!(after(&machine, "job job job quit done done done"), "Busy");
    assert_eq!(after(&machine, "job job job quit done done done done"), "Off");
    assert_eq!(
        expected(&machine, "quit, done")[1..],
        ["Deferred: still in Busy", "In Off, after the deferred quit"]
    );
}

#[test]
fn a_released_event_that_nothing_takes_is_dropped() {
    let machine = plantuml("[*] --> A\nA : x / defer\nA --> B : b\nB --> C : c\nC --> D : x");
    assert_eq!(after(&machine, "x b c"), "C");
}

#[test]
fn an_enabled_arrow_wins_over_a_deferral() {
    let machine = plantuml(&format!("{TWO_REGIONS}A : c / defer\nD --> E : c"));
    assert_eq!(after(&machine, "c a"), "B D");
    let machine =
        plantuml("' @var n: int = 0\n[*] --> A\nA : go / defer\nA : up / n = 1\nA --> B : go [n == 1]");
    assert_eq!([after(&machine, "go"), after(&machine, "up go"), after(&machine, "go up")], ["A", "B", "B"]);
}

#[test]
fn the_limit_on_deferred_events_makes_no_false_claim() {
    assert_eq!(figures(&plantuml(QUEUE), Criterion::Transitions), (5, 4, false));
    assert_eq!(figures(&plantuml(QUEUE), Criterion::States), (3, 2, true));
    // Sending all three before `go` takes 4 steps, which the search does not try.
    let machine =
        plantuml("[*] --> A\nA : x | y | z / defer\nA --> B : go\nB --> C : x\nC --> D : y\nD --> E : z");
    let planned = suite(&machine, Criterion::Transitions);
    assert_eq!((planned.count(Status::Covered), planned.lower_bound), (7, 4));
    let hidden = plantuml("[*] --> P\nstate P {\n[*] --> A\nA : x / defer\n}\nP --> B : x");
    assert_eq!(reasons(&suite(&hidden, Criterion::Transitions), Status::Infeasible).len(), 1);
}

#[test]
fn each_trigger_is_a_goal() {
    let machine = plantuml("[*] --> A\nA --> B : x, y\nB --> [*] : z");
    check(&machine, Criterion::Transitions, &["x z", "y z"]);
}

#[test]
fn any_trigger_of_an_arrow_will_do_at_a_join() {
    let machine =
        plantuml(&format!("{TWO_REGIONS}state j <<join>>\nB --> j : x | y\nD --> j : z\nj --> Out : u | v"));
    assert_eq!(after(&machine, "a c y z v"), "Out");
}

#[test]
fn tests_of_the_first_release_still_run() {
    let machine = plantuml("[*] --> A : / init\nA --> B : x, y\nB --> C : POST /jobs\nC --> D : /help");
    let old = expected(&machine, "start -> A, \"x, y\", POST, C -> D");
    assert_eq!(old, ["init", "In B", "In C", "In D"]);
    assert_eq!(old, expected(&machine, "y, POST /jobs, /help"));
}

#[test]
fn an_effect_on_a_nested_start_runs_on_entering() {
    let machine = plantuml("[*] --> A\nA --> P : go\nstate P {\n[*] --> B : / init\n}\nP : entry / in");
    assert_eq!(expected(&machine, "go")[1], "In B; in; init");
    assert_eq!(figures(&machine, Criterion::Transitions), (1, 1, true));
}

#[test]
fn terminate_stops_every_region() {
    let machine = plantuml(
        "[*] --> P\nstate P {\nstate X <<terminate>>\n[*] --> A\nA --> X : kill\n--\nstate C\n[*] --> C\nC --> D : c\n}\n\
         C : exit / tidy\nP --> Out : stop",
    );
    assert_eq!(expected(&machine, "kill")[1], "In X");
    assert_eq!(simulate(&machine, &["kill", "stop", "c"].map(str::to_owned)).refused.len(), 2);
    check(&machine, Criterion::States, &["c stop", "kill"]);
}

#[test]
fn a_join_at_the_border_leaves_its_state_once() {
    let regions = "[*] --> A\n--\n[*] --> C\n}\nP : entry / in\nP : exit / out\nx --> Out";
    let through_a_bar = "state j <<join>>\nA --> j : a\nC --> j : c\nj --> x";
    for (inside, outside) in
        [("", "A --> x : a\nC --> x : c"), ("", through_a_bar), ("state j <<join>>\n", through_a_bar)]
    {
        let machine =
            plantuml(&format!("[*] --> P\nstate P {{\nstate x <<exitPoint>>\n{inside}{regions}\n{outside}"));
        assert_eq!(expected(&machine, "a, c")[2], "In Out; out", "{inside}{outside}");
        assert_eq!(reasons(&suite(&machine, Criterion::Transitions), Status::Infeasible), [""; 0]);
    }
}

#[test]
fn an_entry_point_forks_into_regions() {
    let machine = plantuml(&format!(
        "state P {{\nstate e <<entryPoint>>\n}}\n' @start S\n{TWO_REGIONS}S --> e : go\ne --> B\ne --> D"
    ));
    assert_eq!(after(&machine, "go"), "B D");
}

#[test]
fn a_state_named_end_is_no_end() {
    let machine = plantuml("[*] --> A\nA --> end : out\nend --> [*] : off");
    assert_eq!(expected(&machine, "out, off")[1..], ["In end", "Finished"]);
}

#[test]
fn goals_never_share_a_name() {
    let machine = plantuml(
        "' @input n: int 0..9\n[*] --> A\nA --> B : key\nA --> B : badge\nA --> B : key\nB --> end : x\nB --> [*] : x\n\
         state \"A\" as twin\nB --> twin : y [n > 1] / one\nB --> twin : y [n > 1] / two\ntwin --> B : key",
    );
    let names =
        |selection| suite_with(&machine, &Options::of(selection)).goals.into_iter().map(|goal| goal.name);
    let targets = vec!["B".to_owned(); 2];
    let into_b: Vec<_> = names(Selection { targets: targets.clone(), ..Selection::default() }).collect();
    assert_eq!(into_b, ["A -> B (key)", "A -> B (badge)", "A -> B (key) (2)"]);
    let criteria =
        Criterion::ALL.iter().copied().filter(|&criterion| criterion != Criterion::Complete).collect();
    let all: Vec<_> = names(Selection { criteria, targets, ..Selection::default() }).collect();
    assert_eq!(all.iter().collect::<BTreeSet<_>>().len(), all.len());
}
