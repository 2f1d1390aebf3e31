use itertools::Itertools;

use super::is_model;
use crate::internal::machine::Machine;
use crate::internal::model::{Action, Element, Model};
use crate::internal::read::testing::{clean, edges, names, nodes, problems, read, source};

fn graph(body: &str) -> Model {
    (*clean("m.dot", &format!("digraph {{\n{body}\n}}")).models[0]).clone()
}

/// Each arrow with an event, as `event=>output`.
fn transitions(model: &Model) -> String {
    let all = model.edges().filter_map(|(_, edge)| {
        let output =
            if let [Action::Effect(output)] = &edge.details().actions[..] { &output.text } else { "" };
        Some(format!("{}=>{output}", edge.event.as_ref()?.text))
    });
    all.collect_vec().join(" ; ")
}

#[test]
fn chains_lists_subgraphs_and_ports_give_arrows() {
    let model = graph("a -> b:p:n -> {c d} [label=x]; e, f -> a\nsubgraph s {g} subgraph s {h} -> -1.5");
    assert_eq!(edges(&model), "a>b(x) b>c(x) b>d(x) e>a f>a g>-1.5 h>-1.5");
}

#[test]
fn defaults_reach_only_what_follows_them_in_their_subgraph() {
    let model = graph("a; NODE [label=\"<\\N>\"] b; { edge [label=x] node [label=y] c -> a } a -> d");
    assert_eq!((nodes(&model), edges(&model)), ("a b(<b>) c(y) d(<d>)".into(), "c>a(x) a>d".into()));
}

#[test]
fn strings_are_joined_and_unescaped_and_comments_passed_over() {
    let body = r#"# line 1
        "a" /* c -> d */ -> "b " + // more
        "\"c\"" [label="one \
two\lthree\\n &amp; // \H"] [color=red; style=bold,]"#;
    assert_eq!(edges(&graph(body)), "a>b \"c\"(one two\nthree\\n & // b \"c\")");
}

#[test]
fn a_strict_graph_has_one_arrow_between_two_nodes() {
    let document = read("m.gv", "strict digraph { a -> b [label=x]; a -> b; b -> a; a -> b [label=y] }");
    assert_eq!(
        (edges(&document.models[0]), problems(&document)),
        ("a>b(y) b>a".into(), "warning lost-text: y".into())
    );
}

#[test]
fn arrows_run_as_they_are_drawn() {
    let body = "a -> b [dir=back]; b -> c [dir=both]; a -> c [style=invis]; n [shape=note]; n -> a; c -> a [xlabel=x]";
    assert_eq!(edges(&graph(body)), "b>a b>c c>b c>a(x)");
}

#[test]
fn start_markers_are_drawn_in_many_ways() {
    let markers = ["m [shape=point]", "m [style=invis]", "m [label=\"\"]", "m [shape=plaintext label=Start]"];
    for marker in markers {
        assert_eq!(edges(&graph(&format!("{marker}; m -> a [label=start]"))), "initial#1>a", "{marker}");
    }
    assert_eq!(
        edges(&graph("__start0 -> a; __start1 -> b; \"\" -> c")),
        "initial#1>a initial#1>b initial#1>c"
    );
    assert_eq!(
        nodes(&graph("node [shape=point] s e j; node [shape=box] s -> a -> j -> e")),
        "initial#1 e:final j:choice a"
    );
}

#[test]
fn inputs_and_outputs_of_a_mealy_machine_are_plain_text() {
    let labels = [
        "go [x > 1]/n = 1; beep",
        "after 5s/a/b",
        "f(a,b) | c / -",
        "idle/",
        "a/0\\nb/1",
        "c/0, d/1",
        "e\\n/ 2",
    ];
    let model = graph(&format!(
        "__start0 -> s; {}",
        labels.map(|label| format!("s -> s [label=\"{label}\"]")).join("\n")
    ));
    let read =
        "go [x > 1]=>n = 1; beep ; after 5s=>a/b ; f(a,b) | c=>- ; idle=> ; a=>0 ; b=>1 ; c=>0 ; d=>1 ; e=>2";
    assert_eq!((transitions(&model), model.is_mealy), (read.into(), true));
    assert_eq!(Machine::new(model.into()).diagnostics(), []);
    assert_eq!(transitions(&graph("s -> s [label=\"GET /a / 200\"]")), "GET /a=>200");
}

#[test]
fn html_labels_hold_several_transitions() {
    let row = |input, output| format!("<tr><td>{input}</td><td>/</td>\n<td><b>{output}</b></td></tr>");
    let table = format!("s -> s [label=<<table>{}{}</table>>]", row("a", "x &lt; y"), row("b", "z"));
    assert_eq!(transitions(&graph(&table)), "a=>x < y ; b=>z");
    assert_eq!(
        transitions(&graph("s -> s [label=<a | b<br />Alert / Closed>]")),
        "a=>Alert / Closed ; b=>Alert / Closed"
    );
}

#[test]
fn the_states_of_a_moore_machine_have_outputs() {
    for states in [
        "node [shape=record] a [label=\"A|off\"] b [label=\"{ <p> B | x\\|y }\"]",
        "a [label=\"A / off\"] b [label=\"B / x|y\"]",
    ] {
        let model = graph(&format!("{states}; a -> b [label=\"after 5s\"]"));
        let outputs = model.nodes().map(|(_, node)| match &node.behaviour.as_ref().unwrap().entry[..] {
            [Action::Effect(output)] => output.text.clone(),
            other => panic!("{other:?}"),
        });
        assert_eq!(
            (nodes(&model), outputs.collect_vec().join(" "), model.is_mealy),
            ("a(A) b(B)".into(), "off x|y".into(), true)
        );
    }
}

#[test]
fn a_finite_automaton_ends_at_its_double_circles() {
    let model =
        graph("node [shape=doublecircle] b; node [shape=circle] a -> b [label=\"0,1\"]; b -> a [label=0]");
    assert_eq!(
        (transitions(&model), model.directives.ends[0].text.as_str()),
        ("0=> ; 1=> ; 0=>".into(), "b")
    );
    assert_eq!(model.directives.ends.len(), 1);
}

#[test]
fn other_graphs_have_the_labels_of_a_state_chart() {
    let model = graph(
        "// @var n: int = 0\na [shape=Mrecord label=\"{A|entry / n = 0}\"]\na -> a [label=\"go [n < 3] / n++\"]",
    );
    let (_, edge) = model.edges().next().unwrap();
    assert_eq!(
        (transitions(&model), edge.guard.as_ref().unwrap().text.as_str()),
        ("go=>n++".into(), "n < 3")
    );
    assert!(!model.is_mealy && model.node(edge.from).behaviour.is_some());
    let nearly = read("m.dot", "digraph { a -> a [label=\"x/1\"] a -> a [label=\"y/2\"] a -> a [label=z] }");
    assert_eq!(problems(&nearly), "warning lost-text: z");
}

#[test]
fn clusters_are_composite_states() {
    let body = "compound=true; node [shape=point] s t; node [shape=box] s -> Off
        subgraph cluster_on { label=On; t -> Slow; subgraph cluster_x { Fast } Slow -> Fast }
        Off -> Fast [lhead=cluster_on]; Off -> Fast [lhead=cluster_x]; Slow -> Off [ltail=cluster_on]";
    let model = graph(body);
    assert_eq!(nodes(&model), "initial#1 cluster_on(On){initial#2 Slow cluster_x(x){Fast}} Off");
    assert_eq!(
        edges(&model),
        "initial#1>Off initial#2>Slow Slow>Fast Off>cluster_on Off>Fast cluster_on>Off"
    );
    assert_eq!(nodes(&graph("subgraph cluster_a { __start0 -> a } a -> b")), "initial#1 cluster_a(a){a} b");
}

#[test]
fn annotations_are_about_the_next_statement() {
    let text = "// @pre ready\ndigraph Door {\n/* @req R1\n * @expect shut */\na -> { b c }\n# @req R2\nb // @req R3\n}";
    let document = read("m.dot", text);
    let model = &document.models[0];
    let of =
        |element| model.notes(element).requirements.iter().map(|text| source(&document, text.span)).join(" ");
    assert_eq!(model.edges().map(|(edge, _)| of(Element::Edge(edge))).collect_vec(), ["R1", "R1"]);
    assert_eq!(model.nodes().map(|(node, _)| of(Element::Node(node))).collect_vec(), ["", "R2", ""]);
    assert_eq!((model.preconditions().len(), problems(&document)), (1, "warning lost-text: @req R3".into()));
}

#[test]
fn a_fault_is_located_and_reading_goes_on() {
    let faults = [
        ("a -> b [label=x/y]", "/"),
        ("a -> 2b", "2b"),
        ("a -- b", "--"),
        ("a --> b", "-->"),
        ("a –> b", "–>"),
        ("a → b", "→"),
        ("a→b", "→"),
        ("a -> b [label=“go”]", "“"),
        ("node -> b", "node"),
        ("a [label=two words]", "words"),
    ];
    for (line, place) in faults {
        let document = read("m.dot", &format!("digraph {{\n{line}\nc -> d\n}}"));
        assert_eq!(problems(&document), format!("error syntax: {place}"));
        assert!(edges(&document.models[0]).ends_with("c>d"), "{line}");
    }
    assert_eq!(problems(&read("m.dot", "digraph { a -> b")), "error syntax: {");
    assert_eq!(problems(&read("m.dot", "digraph { a -> \"b\n}")), "error syntax: \"b");
    assert_eq!(problems(&read("m.dot", "digraph { a } b")), "error syntax: b");
    assert_eq!(problems(&read("m.dot", "graph { a -- b }")), "error no-model: graph");
    assert_eq!(problems(&read("m.dot", &format!("digraph {}", "{".repeat(999)))), "error too-large: {");
}

#[test]
fn a_missing_quote_is_pointed_at_though_it_shows_a_line_later() {
    let document = read("m.dot", "digraph {\na -> b [label=\"x]\nb -> a [label=\"y\"]\n}");
    assert_eq!(source(&document, document.diagnostics[0].related[0].0), "\"x]");
}

#[test]
fn no_part_of_a_file_causes_a_panic() {
    let text = "strict digraph \"é\" { // @req é\n node [shape=record] subgraph cluster_é { é [label=\"{<p>\\N|\" + \"ü\\\"}\"] }\n\
                __start0 -> é:p -> {-.5 <b>} [label=<ä<br/>&amp;>, lhead=cluster_é] /* x */ }";
    for (at, _) in text.char_indices() {
        for part in [&text[..at], &text[at..]] {
            let document = read("m.dot", part);
            assert!(!document.models.is_empty() || !document.diagnostics.is_empty(), "{part}");
            problems(&document);
        }
    }
}

#[test]
fn a_graph_is_named_by_its_id_unless_a_tool_made_that_up() {
    assert_eq!(
        names(&clean("m.txt", "digraph Door { a } digraph g { a } digraph \"in/x.dot\" { a }")),
        ["Door", "m", "m-2"]
    );
}

#[test]
fn only_a_graph_with_a_start_is_meant_as_a_model() {
    assert!(is_model("digraph { __start0 -> a }") && is_model("// @start a\ndigraph { a -> b }"));
    for other in
        ["digraph { a -> b }", "digraph { node [shape=point] a -> b }", "graph { __start0 -- a }", ""]
    {
        assert!(!is_model(other), "{other}");
    }
}
