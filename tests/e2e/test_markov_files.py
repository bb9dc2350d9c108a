"""The files of Markov chains, as programs write them and as people save them, and bad input."""

import csv
import gzip
import lzma
import re

import pytest

from chains import ENTRIES, MOVES, cluster, exponential, lines, market, probabilities, study

TRANSPOSED = [(j, i, rate) for i, j, rate in ENTRIES]
DRN = """// a comment
@type: CTMC
@parameters

@reward_models
cost
@nr_states
3
@model
state 0 !2.5 [1] init
\taction 0 [0]
\t\t1 : 5/2
state 1 !3.25 [2] "under repair"
\taction 0 [0]
\t\t0 : 0.25
\t\t2 : 3
state 2 !1 [4]
\taction 0 [0]
\t\t2 : 1
"""
FORMS = {
    "q.mtx": market(ENTRIES),
    "transposed.mtx": market(TRANSPOSED),
    "negative.mtx": market([(i, j, -rate) for i, j, rate in TRANSPOSED]),
    "rates.mtx": market([*MOVES[:2], (1, 2, 1), (1, 2, "0.2D+01")]),
    "dense.mtx": "%%matrixmarket MATRIX array real general\n3 3\n"
    + "-2.5 0.25 0 2.5 -3.25 0 0 3 0".replace(" ", "\n"),
    "zero.txt": "3\n5\n" + lines(ENTRIES),
    "one.txt": "3 3 5\n" + lines(ENTRIES, 1),
    "sheet.csv": "3;5;\n" + lines(ENTRIES, form="{};{};{}").replace(".", ","),
    "prism.tra": "# Transitions (CTMC)\n3 4\n2 2 1\n" + lines(MOVES, form="{} {} {} go"),
    "rows.tra": "3 3\n0 5/2:1\n1 .25:0:back 3:2\n",
    "mrmc.tra": "STATES 3\nTRANSITIONS 3\n" + lines(MOVES, 1),
    "storm.tra": "CTMC\n" + lines(MOVES),
    "storm.drn": DRN,
    "quoted.csv": '"3","5"\n' + lines(ENTRIES, form='"{}","{}","{}"'),
    "noted.txt": "% a comment\n3 5\n" + lines(ENTRIES),
    "mrmc.txt": "STATES 3\nTRANSITIONS 3\n" + lines(MOVES, 1),
    "storm.txt": "ctmc\n" + lines(MOVES),
    "drn.txt": DRN,
}
SAVINGS = {
    "clean": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "notepad": lambda text: text.rstrip().replace("\n", " \r\n").encode("utf-8-sig"),
    "utf-16": lambda text: (text.replace(" 3", "\t3") + "\n\n").encode("utf-16"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_is_the_same_chain_however_it_is_saved(myoscale, name):
    exact = exponential(MOVES, 3, 0.7)[0]
    for saving, save in SAVINGS.items():
        path = myoscale.write(save(FORMS[name]), name + ".gz" * (saving == "gzip"))
        results = myoscale.run(path, "--set", "times=[0.7]", "--set", "record.points=0")
        assert probabilities(results)[0] == pytest.approx(exact, abs=1e-10), saving
        assert "format: " in results.process.stderr


@pytest.mark.parametrize(
    "labels",
    [
        '0="init" 1="=<b>,"\n1: 0\n2: 1\n',
        "#DECLARATION\ninit =<b>,\n#END\n1 init\n2 =<b>,\n",
    ],
)
def test_labels_and_variables_beside_a_file_are_read_and_stay_text(myoscale, labels):
    myoscale.write(labels, "chain.lab")
    myoscale.write("(n,up)\n0:(5,true)\n1:(7,true)\n2:(9,false)\n", "chain.sta")
    results = myoscale.run(myoscale.write(FORMS["storm.tra"], "chain.tra"))
    exact = exponential(MOVES, 3, 1)[1]
    assert results.summary["probabilities"]["=<b>,"] == pytest.approx([exact[2]])
    assert results.summary["means"]["n"] == pytest.approx([exact @ [5, 7, 9]])
    assert "=<b>" not in (results.folder / "report.html").read_text(encoding="utf-8")
    with (results.folder / "curves.csv").open(encoding="utf-8") as file:
        assert next(csv.reader(file)) == ["t", "P(init)", "P(=<b>,)", "mean(n)", "mean(up)"]


@pytest.mark.parametrize(
    "start",
    [
        "0.25\n0\n0.75\n",
        "0.25D0\n0\n3/4\n",
        "a,b,c\n0.25,0,0.75\n",
        "0, 0.25 # at rest\n2,0.75\n",
        "state,t=1,t=2\n0,1,0.25\n1,0,0\n2,0,0.75\n",
        "My start\nstate;p\n0;0,25\n\n2;0,75\n",
        "%%MatrixMarket matrix array real general\n3 1\n.25\n0\n.75\n",
    ],
)
def test_the_start_may_be_a_file(myoscale, start):
    chain = {"file": myoscale.write(DRN, "chain.drn").name}
    results = myoscale.run(study(chain, initial=myoscale.write(start, "start.csv").name))
    exact = [0.25, 0, 0.75] @ exponential(MOVES, 3, 1)
    assert probabilities(results)[0] == pytest.approx(exact, abs=1e-10)
    assert results.summary["means"]["cost"] == pytest.approx([exact @ [1, 2, 4]])


def test_a_matrix_that_could_be_either_says_what_was_assumed_and_can_be_told(myoscale):
    ring = [(i, (i + 1) % 3, 2) for i in range(3)]
    path = myoscale.write(market(ring + [(i, i, -2) for i in range(3)]), "ring.mtx")
    assumed, told = myoscale.run(path), myoscale.run(path, "--set", "chain.matrix=Q^T")
    assert "Q is assumed" in assumed.process.stderr
    assert "set chain.matrix to Q^T" in assumed.process.stderr
    assert "assumed" not in told.process.stderr
    exact = exponential(ring, 3, 1)
    assert probabilities(assumed)[0] == pytest.approx(exact[0], abs=1e-10)
    assert probabilities(told)[0] == pytest.approx(exact[:, 0], abs=1e-10)


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("a.mtx", market([*ENTRIES, (3, 0, 1)]), 8, "the states run from 1 to 3"),
        ("a.mtx", market([*ENTRIES, (2, 0, -1)]), 8, "cannot be negative"),
        ("a.mtx", market([(0, 1, "nan")]), 3, "must be finite"),
        ("a.mtx", market([(0, 1, "1e999")]), 3, "must be finite"),
        ("a.mtx", market(ENTRIES) + "3 1 1\n", 8, "more entries than the 5"),
        ("a.mtx", market(ENTRIES).replace("3 3 5", "3 3 6"), 2, "promises 6 entries"),
        ("a.mtx", market(ENTRIES).replace("3 3 5", "3 4 5"), 2, "square"),
        ("a.mtx", market(ENTRIES).replace("3 3 5", "3 3 90000000000000"), 2, "memory"),
        ("a.mtx", market(ENTRIES).replace("real", "pattern"), 1, "real or integer"),
        ("a.mtx", market([(0, 1, 1), (1, 0, 0.5), (1, 1, 0.5)], 2), 3, "discrete-time"),
        ("a.txt", "4\n1\n1 2 0.5\n", 2, "set chain.base"),
        ("a.tra", "# Transitions (DTMC)\n2 1\n0 1 1\n", 1, "(DTMC)"),
        ("a.tra", "2 2\n0 1 1\n1 0 1\n", 2, "discrete-time"),
        ("a.tra", "dtmc\n0 1 1\n", 1, "continuous-time"),
        ("a.tra", "2 2 2\n0 0 1 1\n", 1, "MDP"),
        ("a.tra", "2 1\n0 1 -2\n", 2, "cannot be negative"),
        ("a.tra", "2 1\n0 1 1/0\n", 2, "must be finite"),
        ("a.tra", "2 1\n0 1 [1,2]\n", 2, "intervals"),
        ("a.tra", "STATES 2\nTRANSITIONS 1\n0 1 2\n", 3, "run from 1 to 2"),
        ("a.tra", "9000000000 1\n0 1 2\n", 1, "GB of memory"),
        ("a.mtx", market(MOVES).replace("general", "symmetric"), 4, "one triangle"),
        ("a.mtx", market([(0, 0, 0.333), (0, 1, 0.666), (1, 2, 1)]), 3, "discrete-time"),
        ("a.tra", "ctmc\n0 1 2\n1", 3, "ends where it needs"),
        ("a.tra", "ctmc 0 1 2\n1 0 3\n", 1, "where it should end"),
        ("a.drn", DRN.replace("\t\t2 : 3\n", ""), 13, "total rate of 3.25"),
        ("a.drn", DRN.replace("!1 ", "!7 "), 17, "total rate of 7"),
        ("a.drn", DRN.replace("CTMC", "DTMC"), 2, "continuous-time"),
        ("a.drn", DRN.replace("2 : 3", "3 : 3"), 16, "run from 0 to 2"),
        ("a.drn", DRN.replace("\n3\n", "\n4\n"), 8, "promises 4 states"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_refused_with_its_line(myoscale, name, text, line, cause):
    message = myoscale.refusal(myoscale.write(text, name))
    assert f"{name}:{line}:" in message
    assert cause in message


def test_a_negative_matrix_out_of_balance_is_named_with_its_sign(myoscale):
    entries = [(0, 0, 1), (0, 1, -1), (1, 0, -3), (1, 1, 5)]
    warning = myoscale.run(myoscale.write(market(entries, 2), "a.mtx")).process.stderr
    assert "taken as -Q," in warning
    assert "can say -Q or -Q^T" in warning


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.lab", "#DECLARATION\ninit up\n1 init\n", "without the #END"),
        ("a.sta", "(n)\n0:(5)\n0:(7)\n2:(9)\n", "state 0 again"),
    ],
)
def test_a_bad_file_beside_a_chain_is_refused_with_its_line(myoscale, name, text, cause):
    myoscale.write(text, name)
    message = myoscale.refusal(myoscale.write(FORMS["storm.tra"], "a.tra"))
    assert f"{name}:3:" in message
    assert cause in message


def test_a_start_on_one_line_is_not_taken_for_a_state_and_its_probability(myoscale):
    three = {"file": myoscale.write(FORMS["storm.tra"], "three.tra").name}
    results = myoscale.run(study(three, times=0, initial=myoscale.write("0 0 1\n", "a.txt").name))
    assert probabilities(results).tolist() == [[0, 0, 1]]
    two = {"file": myoscale.write("ctmc\n0 1 2\n", "two.tra").name}
    message = myoscale.refusal(study(two, initial=myoscale.write("0 1\n", "b.txt").name))
    assert "b.txt:1: may be state 0" in message
    for text in ("1 0\n", "i p\n0 1\n1 0\n", "1 0\n0 1\n", "0 1/2\n0 1/2\n"):
        results = myoscale.run(study(two, times=0, initial=myoscale.write(text, "c.txt").name))
        assert probabilities(results).tolist() == [[1, 0]]


def test_an_xz_file_is_named_as_one(myoscale):
    assert "with xz" in myoscale.refusal(myoscale.write(lzma.compress(DRN.encode()), "a.drn.xz"))


def test_the_report_of_a_bare_matrix_has_its_likeliest_states_in_order(myoscale):
    star = [(0, i, i) for i in range(1, 12)]
    results = myoscale.run(myoscale.write(market(star, 13), "star.mtx"))
    page = (results.folder / "report.html").read_text(encoding="utf-8")
    assert re.findall(r">State (\d+)", page) == [str(i) for i in range(11, 3, -1)]
    assert f"{11 / 66:.6g}" in page


def test_a_cut_gzip_file_is_refused(myoscale):
    cut = gzip.compress(FORMS["storm.tra"].encode())[:-6]
    assert "a.tra.gz" in myoscale.refusal(myoscale.write(cut, "a.tra.gz"))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"method": "rk4", "step": "1 ms"}, "unstable beyond"),
        ({"method": "rk4"}, "needs a step"),
        ({"step": 1e-6}, "no effect"),
        ({"times": [2, 1]}, "later than"),
        ({"times": "1 mV"}, "mV"),
        ({"times": 1e12}, "check the unit of time"),
        ({"initial": 5000}, "from 0 to 1770"),
        ({"initial": {"C1": 3}}, "has 3 channels"),
        ({"first_passage": ["spork"]}, "did you mean spark?"),
        ({"sets": {"many": {"variable": "n_open", "at_least": 21}}}, "holds no state"),
        ({"chain": cluster(channels=100000)}, "PB of memory"),
        ({"chain": cluster(scheme={"states": ["C", "O"], "open": ["X"], "moves": []})}, "names X"),
    ],
)
def test_a_bad_study_is_refused_with_its_line(myoscale, keys, cause):
    message = myoscale.refusal(study(cluster()) | keys)
    assert "study.yaml:" in message
    assert cause in message


def test_ranks_are_refused(myoscale):
    assert "rank" in myoscale.refusal(study(cluster()), ranks=2)
