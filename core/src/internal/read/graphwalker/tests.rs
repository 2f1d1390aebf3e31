use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::internal::model::{Action, Element};
use crate::internal::read::{Document, is_model_file, read};

type Folder = BTreeMap<PathBuf, String>;

fn folder(files: &[(&str, &str)]) -> Folder {
    files.iter().map(|(path, text)| (PathBuf::from(path), (*text).to_owned())).collect()
}

fn read_first(files: &[(&str, &str)]) -> Document {
    read(Path::new(files[0].0), files[0].1, &folder(files))
}

fn effects(actions: &[Action]) -> String {
    actions
        .iter()
        .map(
            |action| {
                if let Action::Effect(text) = action { format!(" / {}", text.text) } else { String::new() }
            },
        )
        .collect()
}

/// Everything that was read from the first file, a fact a line.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    let document = read_first(files);
    let mut lines = Vec::new();
    for model in &document.models {
        lines.push(format!("model {}", model.name()));
        let keys = |element| {
            model.notes(element).requirements.iter().map(|key| format!(" <{}>", key.text)).collect::<String>()
        };
        for declared in &model.directives.declarations {
            lines.push(format!(
                "{} = {}",
                declared.name.text,
                declared.initial.as_ref().map_or("?", |text| &text.text)
            ));
        }
        for (id, node) in model.nodes().filter(|(_, node)| node.origin.is_some()) {
            let entry =
                node.behaviour.as_ref().map(|behaviour| effects(&behaviour.entry)).unwrap_or_default();
            lines.push(format!("{}: {}{entry}{}", node.id, node.label, keys(Element::Node(id))));
        }
        for (id, edge) in model.edges() {
            lines.push(format!(
                "{} {} {}{}{}{}{}",
                model.node(edge.from).id,
                if edge.jump { "~>" } else { "->" },
                model.node(edge.to).id,
                edge.event.as_ref().map(|event| format!(" {}", event.text)).unwrap_or_default(),
                edge.guard.as_ref().map(|guard| format!(" [{}]", guard.text)).unwrap_or_default(),
                effects(&edge.details().actions),
                keys(Element::Edge(id)),
            ));
        }
    }
    for problem in &document.diagnostics {
        lines.push(format!(
            "{} at {}",
            problem.code.name(),
            &document.sources.text(problem.span.file())[problem.span.range()]
        ));
    }
    assert_eq!(lines, expected);
}

/// A drawing whose nodes are `n0`, `n1` and so on.
fn yed(nodes: &[&str], edges: &[(usize, usize, &str)]) -> String {
    let escaped = |label: &str| label.replace('&', "&amp;").replace('<', "&lt;");
    let nodes = nodes.iter().enumerate().map(|(at, label)| {
        let label = escaped(label);
        format!(r#"<node id="n{at}"><data><y:ShapeNode><y:NodeLabel>{label}<y:LabelModel/></y:NodeLabel></y:ShapeNode></data></node>"#)
    });
    let edges = edges.iter().enumerate().map(|(at, (from, to, label))| {
        let label = escaped(label);
        format!(r#"<edge id="e{at}" source="n{from}" target="n{to}"><data><y:ArcEdge><y:EdgeLabel>{label}</y:EdgeLabel></y:ArcEdge></data></edge>"#)
    });
    let body: String = nodes.chain(edges).collect();
    format!(
        r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="y"><graph>{body}</graph></graphml>"#
    )
}

const DOOR: &str = r#"/* A door. */ {"models": [{
    "name": "Door", "startElementId": "e0", "actions": ["most = 2; left = most * 2", "", "who = 'it\\'s me';"],
    "vertices": [
        {"id": "a", "name": "v_Shut", "requirements": ["R 1"], "properties": []},
        {"id": "b", "name": "v_Open", "actions": ["seen = true;"], "sharedState": ""},
        {"id": "c", "name": "v_Gone", "properties": {"blocked": true}}],
    "edges": [
        {"id": "e0", "name": "e_Fit", "sourceVertexId": null, "targetVertexId": "a", "guard": "never"},
        {"id": "e1", "name": "e_Open", "sourceVertexId": "a", "targetVertexId": "b", "guard": "left > 0",
         "actions": [" left--;"], "requirements": ["R2"], "dependency": "80"},
        {"id": "e2", "sourceVertexId": "b", "targetVertexId": "a", "guard": ""},
        {"id": "e3", "name": "e_Remove", "sourceVertexId": "b", "targetVertexId": "c"},
        {"id": "e4", "sourceVertexId": "b", "targetVertexId": "b", "properties": {"blocked": true}}]}]}"#;

#[test]
fn reads_json() {
    let expected = [
        "model Door",
        "most = 2",
        "left = 4",
        r"who = 'it\'s me'",
        "seen = ?",
        "a: v_Shut <R 1>",
        "b: v_Open / seen = true;",
        "initial#1 -> a e_Fit",
        "a -> b e_Open [left > 0] / left--; <R2>",
        "b -> a",
    ];
    check(&[("door.json", DOOR)], &expected);
    check(&[("DOOR.JSON", &format!("\u{feff}{}", DOOR.replace('\n', "\r\n")))], &expected);
    let document = read_first(&[("door.json", DOOR)]);
    let (_, open) = document.models[0].edges().nth(1).unwrap();
    assert_eq!(&DOOR[open.guard.as_ref().unwrap().span.range()], "left > 0");
    assert_eq!(open.label.text, "e_Open [left > 0] / left--");
    assert_eq!(
        open.details().origin.as_ref().map(|origin| (&*origin.model, &*origin.id)),
        Some(("Door", "e1"))
    );
}

#[test]
fn a_start_edge_with_a_source_is_one_goal() {
    let json = r#"{"models": [{"startElementId": "e", "vertices": [{"id": "a"}],
        "edges": [{"id": "e", "name": "go", "sourceVertexId": "a", "targetVertexId": "a", "guard": "false"}]}]}"#;
    check(&[("m.json", json)], &["model m", "a: a", "initial#1 -> a go", "a ~> a go [false]"]);
}

#[test]
fn linked_models_become_one_and_keep_their_variables_apart() {
    let json = r#"{"models": [
        {"name": "The shop", "actions": ["n = 1; own = 2"], "vertices": [{"id": "v", "sharedState": "S"}],
         "edges": [{"sourceVertexId": "v", "targetVertexId": "v", "guard": "n < own", "actions": ["global.g = g + 1"]}]},
        {"name": "Alone", "actions": ["global.g = 5"], "vertices": [{"id": "v", "sharedState": "T"}]},
        {"name": "Home", "startElementId": "v", "actions": ["n = 0"], "vertices": [{"id": "v", "sharedState": "S"}]}]}"#;
    check(
        &[("all.json", json)],
        &[
            "model Home",
            "global.g = 5",
            "The_shop.n = 1",
            "own = 2",
            "Home.n = 0",
            "The_shop.v: The_shop.v",
            "Home.v: Home.v",
            "initial#1 -> Home.v",
            "The_shop.v -> The_shop.v [The_shop.n < own] / global.g = global.g + 1",
            "The_shop.v ~> Home.v jump to Home",
            "Home.v ~> The_shop.v jump to The shop",
            "model Alone",
            "global.g = 5",
            "v: v",
            "unreachable-node at ",
        ],
    );
}

#[test]
fn mistakes_in_json_are_located() {
    let json = r#"{"models": [{"startElementId": "nowhere", "actions": ["f()", "x = 1 / 0"],
        "vertices": [{"id": "a", "actions": "x++"}, {"id": "a"}, 7],
        "edges": [{"name": "first", "targetVertexId": "a"}, {"name": "second", "targetVertexId": "a"},
                  {"sourceVertexId": "a", "targetVertexId": "z"}, {"name": "open", "sourceVertexId": "a"}]}]}"#;
    check(
        &[("m.json", json)],
        &[
            "model m",
            "x = ?",
            "a: a",
            "initial#1 -> a first",
            "syntax at 7",
            "syntax at \"x++\"",
            "unknown-name at nowhere",
            "unsupported at f()",
            "evaluation at x = 1 / 0",
            "syntax at a",
            "uncovered-transition at second",
            "unknown-name at z",
            "syntax at open",
        ],
    );
    check(&[("m.json", r#"{"models": [}"#)], &["syntax at }"]);
    check(&[("m.json", &format!("{{\"models\":{}", "[".repeat(100_000)))], &["too-large at [["]);
    check(&[("m.json", r#"{"models": [{"name": "another program's"}]}"#)], &["no-model at "]);
}

#[test]
fn reads_the_parts_of_a_label_in_any_order() {
    let edge = |label: &str, expected: &[&str]| {
        let drawing = yed(&["v_A\nINIT: n = 0;", "Start"], &[(1, 0, ""), (0, 0, label)]);
        check(
            &[("m.graphml", &drawing)],
            &[&["model m", "n = 0", "n0: v_A", "initial#1 -> n0"], expected].concat(),
        );
    };
    edge("e_Go[n<3&&n!=1]/n=n/2;n++;", &["n0 -> n0 e_Go [n<3&&n!=1] / n=n/2;n++;"]);
    edge("/ n++; [a[0] > 1] pkg.e_Go", &["n0 -> n0 pkg.e_Go [a[0] > 1] / n++;"]);
    edge("/ n++;\ne_Go", &["n0 -> n0 e_Go / n++;"]);
    edge(
        "e_Go / n++;\nREQTAG=req 1, R/2 \nWeight = 0.3",
        &["n0 -> n0 e_Go / n++; <req 1> <R/2>", "lost-text at Weight = 0.3"],
    );
    edge("REQTAG:a,\nb\ne_Go dependency=80", &["n0 -> n0 e_Go <a> <b>", "lost-text at e_Go dependency=80"]);
    edge("e_Go /* é [x] */ [n == ']'] // why", &["n0 -> n0 e_Go [n == ']']"]);
    edge("e_UNBLOCKED", &["n0 -> n0 e_UNBLOCKED"]);
    edge("e_Go\nBLOCKED", &[]);
    edge("e_Go [n > 1", &["n0 -> n0 e_Go [n > 1]", "syntax at [n > 1"]);
    edge("e_Go [n > 1] [n > 2]", &["n0 -> n0 e_Go [n > 1]", "syntax at n > 2"]);
    let weighed = yed(&["v_A"], &[(0, 0, "e_Go / a=1; weight=2; weight=0.5")]);
    check(
        &[("m.graphml", &weighed)],
        &[
            "model m",
            "a = ?",
            "weight = ?",
            "n0: v_A",
            "n0 -> n0 e_Go / a=1; weight=2;",
            "unreachable-node at ",
        ],
    );
}

#[test]
fn groups_are_flattened() {
    let drawing = yed(&["START", "v_In"], &[(0, 1, ""), (1, 9, "e_Frame"), (1, 0, "e_Back")])
        .replacen(r#"<node id="n1">"#, r#"<node id="n9" yfiles.foldertype="group"><graph><node id="n1">"#, 1)
        .replacen("<edge", "</graph></node><edge", 1);
    let expected =
        ["model m", "n1: v_In", "initial#1 -> n1", "unsupported at e_Frame", "unsupported at e_Back"];
    check(&[("m.graphml", &drawing)], &expected);
}

#[test]
fn shared_states_link_the_files_of_a_folder() {
    let main = yed(&["Start", "v_A SHARED:A"], &[(0, 1, "e_Begin")]);
    let (near, far) =
        (yed(&["v_A SHARED:A", "v_B SHARED: B"], &[(0, 1, "e_On")]), yed(&["SHARED:B v_B"], &[]));
    let other = yed(&["v_Z SHARED:Z"], &[]);
    let files = [
        ("d/main.graphml", main.as_str()),
        ("d/far.graphml", &far),
        ("d/near.graphml", &near),
        ("d/old.graphml", &main),
        ("d/other.graphml", &other),
        ("d/door.json", DOOR),
        ("d/package.json", r#"{"name": "x"}"#),
        ("d/main.tests.json", r#"{"suites": [], "models": []}"#),
    ];
    check(
        &files,
        &[
            "model main",
            "main.n1: v_A",
            "near.n0: v_A",
            "near.n1: v_B",
            "far.n0: v_B",
            "initial#1 -> main.n1 e_Begin",
            "near.n0 -> near.n1 e_On",
            "main.n1 ~> near.n0 jump to near",
            "near.n0 ~> main.n1 jump to main",
            "near.n1 ~> far.n0 jump to far",
            "far.n0 ~> near.n1 jump to near",
            "lost-text at A",
        ],
    );
    let all = folder(&files);
    assert_eq!(read(Path::new("d/far.graphml"), &far, &all).models[0].edge_count(), 6);
    let found: Vec<_> =
        all.keys().filter(|path| is_model_file(path, &all)).filter_map(|path| path.to_str()).collect();
    assert_eq!(found, ["d/door.json", "d/main.graphml", "d/old.graphml", "d/other.graphml"]);
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn spans_stay_inside_a_damaged_file(
        noise in "(SHARED|INIT|REQTAG|BLOCKED|weight|global\\.|x|1|[:=,;/*'\"\\[\\]{}\\\\ \n\u{a0}é]){0,10}",
        cut in 0..DOOR.len(),
        length in 0..9_usize,
    ) {
        let json = format!("{}{noise}{}", &DOOR[..cut], DOOR.get(cut + length..).unwrap_or_default());
        for (path, text) in [("m.json", json), ("m.graphml", yed(&[&noise, "v"], &[(0, 1, &noise)]))] {
            let document = read_first(&[(path, &text)]);
            let edges = document.models.iter().flat_map(|model| model.edges());
            let guards = edges.filter_map(|(_, edge)| Some(edge.guard.as_ref()?.span));
            for span in guards.chain(document.diagnostics.iter().map(|problem| problem.span)) {
                prop_assert!(text.get(span.range()).is_some());
            }
        }
    }
}

/// Each diagnostic as its code and the text under it.
fn problems(files: &[(&str, &str)]) -> Vec<String> {
    let document = read_first(files);
    let text = |found: &crate::internal::diagnostic::Diagnostic| {
        &document.sources.text(found.span.file())[found.span.range()]
    };
    document.diagnostics.iter().map(|found| format!("{} {}", found.code.name(), text(found))).collect()
}

fn with_edge(edge: &str) -> String {
    let edge = format!(r#"{{"id": "e", "sourceVertexId": "a", "targetVertexId": "a", {edge}}}"#);
    format!(
        r#"{{"models": [{{"startElementId": "a", "actions": ["n = 0; s = 'A'"], "vertices": [{{"id": "a"}}], "edges": [{edge}]}}]}}"#
    )
}

fn can_be_taken(json: &str) -> bool {
    let machine = crate::internal::machine::Machine::new(crate::internal::testing::model("m.json", json));
    assert_eq!(machine.diagnostics(), []);
    let suite =
        crate::internal::plan::generate(&machine, &Default::default(), Vec::new(), &Default::default())
            .unwrap();
    suite.count(crate::internal::plan::Status::Covered) == 1
}

#[test]
fn only_the_last_statement_of_a_guard_counts() {
    let (open, shut) =
        (with_edge(r#""guard": "n == 1; n == 0;""#), with_edge(r#""guard": "n == 0; n == 1;""#));
    assert_eq!([can_be_taken(&open), can_be_taken(&shut)], [true, false]);
    assert_eq!(problems(&[("m.json", &open)]), ["lost-text n == 1"]);
}

#[test]
fn logging_and_character_codes_are_understood() {
    assert!(can_be_taken(&with_edge(
        r#""guard": "s == '\\u0041'", "actions": ["print('n: ' + n); n = 1;"]"#
    )));
}

#[test]
fn what_graphwalker_would_read_another_way_is_pointed_out() {
    assert_eq!(problems(&[("m.json", &with_edge(r#""guard": "n < 1 and n > -1""#))]), ["lost-text and"]);
    let label = |label| problems(&[("m.graphml", &yed(&["Start", "v"], &[(0, 1, "e"), (1, 1, label)]))]);
    assert_eq!(label("e_pay\nREQTAG=R1\n/ paid=true;"), ["lost-text / paid=true;"]);
    assert_eq!(label("e_go\nblocked"), ["lost-text blocked"]);
    assert_eq!(problems(&[("m.graphml", &yed(&["v"], &[(0, 0, "e")]))]), ["unreachable-node "]);
}

#[test]
fn copies_and_second_starts_in_a_folder_are_pointed_out() {
    let model = |name: &str, start: &str| {
        format!(
            r#"{{"name": "{name}", "startElementId": "{start}", "vertices": [{{"id": "{name}", "sharedState": "S"}}]}}"#
        )
    };
    let file = |name, start| format!(r#"{{"models": [{}]}}"#, model(name, start));
    let (home, cart) = (file("Home", "Home"), file("Cart", ""));
    assert_eq!(problems(&[("a.json", &home), ("b.json", &cart)]), [""; 0]);
    assert_eq!(problems(&[("a.json", &home), ("b.json", &cart), ("c.json", &cart)]), ["nondeterministic "]);
    assert_eq!(problems(&[("a.json", &home), ("b.json", &file("Cart", "Cart"))]), ["lost-text S"]);
    assert_eq!(problems(&[("a.json", &home), ("b.json", &home)]), [""; 0]);
    let from_studio = format!(r#"{{"models": [{}, {}]}}"#, model("Home", "Home"), model("Cart", "Home"));
    assert_eq!(problems(&[("a.json", &from_studio)]), [""; 0]);
}

#[test]
fn a_nameless_vertex_is_exported_with_no_name() {
    let document = read_first(&[("m.json", &with_edge(r#""name": "e_Go""#))]);
    let machine = crate::internal::machine::Machine::new(document.models[0].clone());
    let suite =
        crate::internal::plan::generate(&machine, &Default::default(), Vec::new(), &Default::default())
            .unwrap();
    let planned =
        crate::internal::export::suite::Planned::new(&document.sources, &machine, &suite, |_| String::new());
    let mut out = Vec::new();
    (crate::internal::export::suite::Format::from_name("graphwalker").unwrap().write)(&mut out, &[planned])
        .unwrap();
    let records = serde_json::Deserializer::from_slice(&out).into_iter::<serde_json::Value>();
    let names: Vec<_> = records.map(|record| record.unwrap()["currentElementName"].clone()).collect();
    assert_eq!(names, ["", "e_Go", ""]);
}
