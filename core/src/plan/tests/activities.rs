use super::*;
use crate::criteria::Criterion::{BasicPaths, Transitions};
use crate::testing::{mermaid, plantuml};

#[test]
fn a_fork_runs_its_branches_in_source_order() {
    let machine = plantuml("start\n:a;\nfork\n:b;\n:c;\nfork again\n:d;\nend fork\n:e;\nstop");
    check(&machine, BasicPaths, &["a b c d e"]);
    assert_eq!(suite(&machine, BasicPaths).count(Status::Covered), 2);
}

#[test]
fn paths_that_run_together_share_a_test() {
    let choice = |name: &str| format!("if ({name}?) then\n:{name}1;\nelse\n:{name}2;\nendif");
    let machine =
        plantuml(&format!("start\nfork\n{}\nfork again\n{}\nend fork\nstop", choice("a"), choice("b")));
    let found = suite(&machine, BasicPaths);
    assert_eq!((found.count(Status::Covered), found.tests.len()), (4, 2));
}

#[test]
fn a_join_does_not_wait_for_a_killed_branch() {
    let machine = plantuml(
        "start\nfork\nif (x?) then\n:a;\nkill\nelse\n:b;\nendif\nfork again\n:c;\nend fork\n:d;\nstop",
    );
    check(&machine, Transitions, &["a c d", "b c d"]);
}

#[test]
fn a_stop_in_a_branch_ends_the_activity_once_the_others_have_run() {
    let machine = plantuml(
        "start\nfork\nif (x?) then\n:a;\nstop\nelse\n:b;\nendif\nfork again\n:c;\nend fork\n:d;\nstop",
    );
    check(&machine, Transitions, &["a c", "b c d"]);
}

#[test]
fn an_endless_branch_does_not_starve_the_next() {
    let machine = mermaid("flowchart TD\nstart --> f@{ shape: fork }\nf --> a --> b --> a\nf --> c");
    check(&machine, Transitions, &["start a b a c"]);
}

#[test]
fn a_join_after_a_choice_never_fires() {
    let machine = plantuml("(*) --> a\na --> b\na --> c\nb --> ===J===\nc --> ===J===\n===J=== --> d");
    assert_eq!(
        reasons(&suite(&machine, Transitions), Status::Infeasible),
        ["J -> d: J waits for branches that never all arrive"]
    );
}

#[test]
fn arrows_to_and_from_a_subgraph_use_its_first_and_last_nodes() {
    let machine = mermaid("flowchart TD\na --> G\nsubgraph G\nb --> c\nd\nend\nG --> e");
    check(&machine, BasicPaths, &["a b c e", "a d e"]);
}

#[test]
fn a_two_headed_link_goes_both_ways() {
    check(&mermaid("flowchart TD\na <--> b\nb --> c"), Transitions, &["a b a b c"]);
}

#[test]
fn the_start_is_the_node_that_reaches_most() {
    check(&mermaid("flowchart TD\nx --> c\na --> b --> c"), BasicPaths, &["a b c"]);
    check(&mermaid("flowchart TD\na --> b --> c\nBegin --> c"), BasicPaths, &["Begin c"]);
    check(&mermaid("flowchart TD\n%% @start x, a\nx --> c\na --> b --> c"), BasicPaths, &["a b c", "x c"]);
}

#[test]
fn a_sub_activity_combines_with_its_caller() {
    let text = include_str!("../../../../examples/order.puml");
    let machine = Machine::new(crate::testing::model("order.puml", text));
    let found = suite(&machine, BasicPaths);
    let parts = found.tests[0].walk().parts(&machine);
    assert_eq!(found.tests.len(), 2);
    assert_eq!(parts.activities, ["Take order", "Pay", "Charge card", "Pack", "Send invoice", "Ship"]);
    assert_eq!(parts.conditions, ["Card accepted? yes"]);
    assert_eq!(
        (parts.created, parts.state_changes),
        (vec!["Order".to_owned()], vec!["Order = shipped".to_owned()])
    );

    let folded = Machine::at_depth(crate::testing::model("order.puml", text), Some(1));
    check(&folded, BasicPaths, &["Take order Pay Pack Send invoice Ship"]);
}

#[test]
fn decisions_in_a_row_do_not_multiply() {
    let decision =
        |n| format!("' @input x{n}: bool\nif (x{n}) then (yes)\n:a{n};\nelse (no)\n:b{n};\nendif\n");
    let machine = plantuml(&format!("start\n{}stop", (0..40).map(decision).collect::<String>()));
    assert_eq!(figures(&machine, Transitions), (160, 160, true));
    assert_eq!(suite_with(&machine, &Options::default()).criteria, [Transitions]);
}

#[test]
fn arrows_that_only_a_counted_loop_reaches_are_pointed_out() {
    let after = "if (a?) then\n:x;\nelse\n:y;\nendif";
    let machine =
        plantuml(&format!("' @var n: int = 0\nstart\nrepeat\n:n += 1;\nrepeat while (n < 3)\n{after}"));
    let found = suite(&machine, BasicPaths);
    assert_eq!(found.count(Status::Infeasible), 2);
    assert!(found.notes[0].contains("no feasible basic path: 1."), "{:?}", found.notes);
}
