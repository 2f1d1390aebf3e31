use crate::internal::model::{Action, EdgeId, Element, NodeId};
use crate::internal::read::Document;
use crate::internal::read::testing::{self, edges, fixed, nodes, problems, source};

fn read(body: &str) -> Document {
    testing::read("m.mmd", &format!("stateDiagram-v2\n{body}"))
}

#[track_caller]
fn check(body: &str, expected_nodes: &str, expected_edges: &str) {
    check_faulty(body, "", expected_nodes, expected_edges);
}

#[track_caller]
fn check_faulty(body: &str, expected_problems: &str, expected_nodes: &str, expected_edges: &str) {
    let document = read(body);
    let model = &document.models[0];
    let found = [problems(&document), nodes(model), edges(model)];
    assert_eq!(found, [expected_problems, expected_nodes, expected_edges], "{body}");
}

#[test]
fn each_scope_has_one_start_and_one_end() {
    check(
        "[*] --> A\n[*]-->B\nA --> [*]\nB --> [*]\nstate A {\n[*] --> x\nx --> [*]\n}",
        "initial#1 A{initial#2 x final#2} B final#1",
        "initial#1>A initial#1>B A>final#1 B>final#1 initial#2>x x>final#2",
    );
}

#[test]
fn labels() {
    check("A-->B:at 9:30 #59; ok %% note", "A B", "A>B(at 9:30 ; ok)");
    let document = read("A --> B : go [a < b] / n = a*b*c");
    let edge = document.models[0].edge(EdgeId(0));
    let [Action::Effect(effect)] = &edge.details().actions[..] else { panic!("one effect") };
    let parts = [edge.event.as_ref().unwrap(), edge.guard.as_ref().unwrap(), effect];
    assert_eq!(parts.map(|part| source(&document, part.span)), ["go", "a < b", "n = a*b*c"]);
}

#[test]
fn the_first_description_is_the_label() {
    check(
        "state \"Long name\" as A\nB : Short\nstate \"x\" as C {\nd\n}",
        "A(Long name) B(Short) C(x){d}",
        "",
    );
    let document = read("A --> A\nA : entry / n = 0\nA : One\nA : Two\nA: Exit/stop");
    let state = document.models[0].node(NodeId(0));
    assert_eq!((&*state.label, source(&document, state.span)), ("One", "A : One"));
    assert_eq!(state.description, ["entry / n = 0", "Two", "Exit/stop"]);
    let behaviour = state.behaviour.as_ref().unwrap();
    let ([Action::Effect(entry)], [Action::Effect(exit)]) = (&behaviour.entry[..], &behaviour.exit[..])
    else {
        panic!("one effect each")
    };
    assert_eq!([entry, exit].map(|effect| source(&document, effect.span)), ["n = 0", "stop"]);
}

#[test]
fn pseudostates() {
    check(
        "A --> c\nstate c <<choice>>\nstate f<<Fork>>\nstate j [[join]]",
        "A c:choice f:fork j:join",
        "A>c",
    );
}

#[test]
fn a_state_lies_in_the_last_block_that_names_it() {
    check("x --> y\nstate A { x }\nstate B\n{\nstate C {\ny --> B\n}\n}", "A{x} B{C{y}}", "x>y y>B");
    check_faulty(
        "state A {\nx\n}\nstate B {\nz --> x\n}\nx --> A",
        "warning lost-text: x",
        "A B{x z}",
        "z>x x>A",
    );
    check("state A {\nB\n}\nstate B {\nA\n}", "A{B}", "");
}

#[test]
fn regions() {
    check(
        "state P {\n[*] --> a\n--\n[*] --> b\n--\n}",
        "P:parallel{region#1{initial#1 a} region#2{initial#2 b}}",
        "initial#1>a initial#2>b",
    );
    check("state P {\na\n--\n}", "P{a}", "");
}

#[test]
fn notes_and_styling_are_passed_over() {
    let body = "direction LR\nhide empty description\nclassDef c fill:#f00;\nA:::c --> B:::c : go\nclass A, B c\n\
                note left of A : a --> b\nNote right of C\n x --> y\nend note\nnote \"free\" as N\n# remark";
    check(body, "A B C", "A>B(go)");
}

#[test]
fn a_keyword_can_name_a_state() {
    check("State --> Note\nNote : text", "State Note(text)", "State>Note");
}

#[test]
fn annotations() {
    let document = read("%% @expect a\nstate A\n%% @expect b\nA --> B\nstate B { %% @expect c\nx\n}");
    let model = &document.models[0];
    let elements = [Element::Node(NodeId(0)), Element::Edge(EdgeId(0)), Element::Node(NodeId(1))];
    assert_eq!(elements.map(|element| &*model.notes(element).expect[0].text), ["a", "b", "c"]);
}

#[test]
fn words_that_mermaid_misreads_are_reported() {
    check_faulty("A --> my state\nB --> C", "warning lost-text: my state", "A my B C", "A>my B>C");
    check_faulty("A --> my big dog : go", "warning lost-text: my big", "A my big dog(go)", "A>my");
    check_faulty("my dog --> B", "warning lost-text: my dog", "my dog B", "dog>B");
    check_faulty("A --> B : x; y", "warning lost-text: ;", "A B ; y", "A>B(x)");
    check_faulty("state A : words", "warning lost-text: : words", "A", "");
    check_faulty("A\n}", "warning lost-text: }", "A }", "");
    assert_eq!(fixed(&read("A --> B;")), "stateDiagram-v2\nA --> B");
    assert_eq!(fixed(&read("direction TD")), "stateDiagram-v2\ndirection TB");
}

#[test]
fn reading_goes_on_at_the_next_line() {
    check_faulty("A -> B\nC --> D", "error syntax: ->", "A C D", "C>D");
    check_faulty("A -->\nC --> D", "error syntax: -->", "A C D", "C>D");
    check_faulty("A --> B --> C", "error syntax: -->", "A B", "A>B");
    check_faulty("a-b --> c", "error syntax: -b", "a", "");
    check_faulty("--\nnote left of A\nB", "error syntax: -- | error syntax: note", "B", "");
    check_faulty("state A {\nx", "error syntax: state A", "A{x}", "");
    check_faulty("state A B {\nx\n}", "error syntax: A B", "A{x}", "");
}

#[test]
fn deep_nesting_is_refused() {
    let document = read(&(0..1000).map(|n| format!("state S{n} {{\n")).collect::<String>());
    assert_eq!(problems(&document), "error too-large: state S200");
}
