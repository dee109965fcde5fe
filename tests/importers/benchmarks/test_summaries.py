import pytest

HYPERFINE = "command,mean,stddev,median,user,system,min,max\ntrue,0.5,0,0.5,0,0,0.5,0.5\n"
JMH = '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit"\n"a.B.c","avgt",1,5,2,1,"ns/op"\n'


@pytest.mark.parametrize(
    ("content", "flag"),
    [
        (HYPERFINE, "--export-json"),
        (JMH, "-rf json"),
        ("goarch: arm64\n,a.txt,\n,sec/op,CI\nSort-8,1e-06,1%\n", "go test -bench"),
        (
            "  │ a.txt │ b.txt │\n  │ B/op │ B/op  vs base │\nSort-8  1 ± 0%  2 ± 0%  +100%\n",
            "go test -bench",
        ),
        (JMH.replace(",", ";"), "-rf json"),
        ("name,param:n,min,max,mean,stddev,median,iqr\ntest_a,1,1,1,1,0,1,0\n", "--benchmark-json"),
        (
            "Running ./bench\nname,iterations,real_time,cpu_time,time_unit,bytes_per_second\nA_mean,2,5,5,ns,\n",
            "--benchmark_out_format=json",
        ),
    ],
)
def test_a_tools_summary_is_refused_with_the_flag_that_keeps_its_samples(refusal, content, flag):
    assert flag in refusal(content, arm="a", task="t")


def test_it_can_still_be_read_as_a_plain_table(make):
    made = make(HYPERFINE, format="csv", task="t", map={"arm": "command", "seconds": "mean"})
    assert made.column("seconds") == ["0.5"]
