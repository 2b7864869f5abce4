  $ . "$TESTDIR/setup.sh"
  $ run() { "$PYTHON" "$TESTDIR/made_up_run.py" "$@"; }

Strong scaling recovers the serial tenth of a job that follows Amdahl's law. Medians ignore the one
slow repeat. The kernel entries grow by a tenth with each rank, which the efficiency per entry
allows for.

  $ for ranks in 4 1 2; do
  >   for slowness in 1 3 0.9; do run $ranks 1000 $slowness >strong-$ranks-$slowness.json; done
  > done
  $ svm_report strong-*.json
  Strong scaling: svm_train -c 4 made.up
  WideMargin 1.0.0 on cpu, threads per rank 1
  
                      median                                       eff. per    serial
  ranks  rows  runs  seconds    min     max  speed-up  efficiency     entry  fraction
      1  1000     3   10.000  9.000  30.000      1.00      100.0%    100.0%         -
      2  1000     3    5.500  4.950  16.500      1.82       90.9%    100.0%     10.0%
      4  1000     3    3.250  2.925   9.750      3.08       76.9%    100.0%     10.0%
  
                  kernel    comp.    comm.    sync.  repeated     load  comm.  parallel
  ranks  rounds  entries  seconds  seconds  seconds   seconds  balance   eff.      eff.
      1      11      1 G    9.100    0.900    0.000     0.000   100.0%  91.0%     91.0%
      2      12    1.1 G    4.550    0.450    0.500     0.000    90.1%  91.8%     82.7%
      4      14    1.3 G    2.275    0.225    0.750     0.000    75.2%  93.1%     70.0%
  
  On 4 ranks, the phase that limits scaling is read.
  It takes 0.750 s more than the ideal, chiefly in synchronization; the whole run takes 0.750 s more.

A sub-phase is named if it has most of its phase's loss. Here the ideal is 5 s, and update keeps all
of its 7.2 s. A run at the ideal has no limit to name.

  $ times() { echo "\"name\": \"$1\", \"computation\": [$2, $2], \"communication\": [0, 0], \"synchronization\": [0, 0]"; }
  $ run 2 1000 1 wall_seconds=9 "phases=[{$(times read 0.9)}, {$(times finish 8.1), \"phases\": [{$(times update 7.2)}]}]" |
  >   svm_report strong-1-1.json - | tail -n 2
  On 2 ranks, the phase that limits scaling is finish/update.
  It takes 3.600 s more than the ideal, chiefly in computation; the whole run takes 4.000 s more.
  $ run 2 1000 0.91 | svm_report strong-1-1.json - | tail -n 1
  On 2 ranks, no phase limits scaling.

Of an even number of repeats, every table shows the mean of the middle two, so the parts add up.

  $ svm_report --phases strong-1-[13].json | grep '^    1 \|^Run\|^read\|^total' | cut -c 1-54
      1  1000     2   20.000  10.000  30.000
      1      11      1 G   18.200    1.800    0.000     
  Run 000000000000044c and 0000000000000514, averaged: s
  read       2.000   2.000   2.000  0.000  0.000  0.000 
  total     18.200  18.200  18.200  1.800  1.800  1.800 

No serial fraction explains a speed-up below 1 or above the ideal, so none is given. Nor is a share
of more than the wall time, from a file that cannot be right.

  $ for slowness in 2 0.5; do
  >   run 2 1000 $slowness | svm_report --csv strong-1-1.json - | tail -n 1 | cut -d , -f 20,22
  > done
  0.9090909091,
  3.636363636,
  $ run 2 1000 1 wall_seconds=2 | svm_report --csv - | cut -d , -f 14,15
  svm_report: warning: The phases of run 0000000000000834 pass its wall time, so its file cannot be right.
  communication_efficiency,parallel_efficiency
  ,

Thread counts make a series too, beside any of ranks.

  $ run 1 1000 0.55 threads=2 >threads-2.json; run 1 1000 0.325 threads=4 >threads-4.json
  $ svm_report strong-[12]-1.json threads-*.json | grep -A 7 '^Thread\|^Note'
  Thread scaling: svm_train -c 4 made.up
  WideMargin 1.0.0 on cpu, ranks 1
  
                        median                                        eff. per    serial
  threads  rows  runs  seconds     min     max  speed-up  efficiency     entry  fraction
        1  1000     1   10.000  10.000  10.000      1.00      100.0%    100.0%         -
        2  1000     1    5.500   5.500   5.500      1.82       90.9%     90.9%     10.0%
        4  1000     1    3.250   3.250   3.250      3.08       76.9%     76.9%     10.0%

Weak scaling is recognised by equal rows per rank, and may come in the same command.

  $ run 2 2000 1 >weak-2.json; run 4 4000 1.25 >weak-4.json
  $ svm_report strong-*.json weak-*.json | grep -A 7 '^Weak\|^Note'
  Weak scaling: svm_train -c 4 made.up
  WideMargin 1.0.0 on cpu, threads per rank 1
  
                      median                                        eff. per    serial
  ranks  rows  runs  seconds     min     max  speed-up  efficiency     entry  fraction
      1  1000     3   10.000   9.000  30.000      1.00      100.0%    100.0%         -
      2  2000     1   10.000  10.000  10.000      2.00      100.0%    110.0%      0.0%
      4  4000     1   12.500  12.500  12.500      3.20       80.0%    104.0%     26.7%

CSV has every figure, unrounded.

  $ svm_report --csv strong-[12]-1.json
  series,scaling,ranks,threads,rows,seconds,computation_seconds,communication_seconds,synchronization_seconds,repeated_seconds,rounds,kernel_entries,load_balance,communication_efficiency,parallel_efficiency,runs,min_seconds,max_seconds,ideal_speed_up,speed_up,efficiency,serial_fraction,efficiency_per_entry,data,settings,limiting_phase
  1,strong,1,1,1000,10,9.1,0.9,0,0,11,1000000000,1,0.91,0.91,1,10,10,1,1,1,,1,"made.up","'-c 4",""
  1,strong,2,1,1000,5.5,4.55,0.45,0.5,0,12,1100000000,0.900990099,0.9181818182,0.8272727273,1,5.5,5.5,2,1.818181818,0.9090909091,0.1,1,"made.up","'-c 4","read"

A single run is shown phase by phase and rank by rank.

  $ svm_report strong-2-1.json | sed -n '/^Run/,$p'
  Run 0000000000000834: svm_train -c 4 made.up
  
            comp.                comm.                sync.
  phase       min   mean    max    min   mean    max    min   mean    max  imbalance   share  calls  bytes  GFLOP/s
  read      0.000  0.500  1.000  0.000  0.000  0.000  0.000  0.500  1.000     100.0%   18.2%      0      0        -
  finish    4.050  4.050  4.050  0.450  0.450  0.450  0.000  0.000  0.000       0.0%   81.8%     40  2.5 M     4.00
    update  3.600  3.600  3.600  0.000  0.000  0.000  0.000  0.000  0.000       0.0%   65.5%      0      0        -
  total     4.050  4.550  5.050  0.450  0.450  0.450  0.000  0.500  1.000      11.0%  100.0%     40  2.5 M     3.27
  
                                             peak  working
  rank  host   device  threads  cores  rows    MB       MB
  0     node0                1      0   500    80        0
  1     node1                1      0   500    80        0

Runs that cannot be compared are never averaged or divided, and the reason is given.

  $ for change in 'settings="-c 8"' 'data="other"' 'rows=[7,7]' threads=2 'device="cuda"' \
  >     'blas_kernel="Haswell"' 'allreduce="ring"' timing_barrier=false; do
  >   run 2 1000 1 "$change" >odd.json
  >   svm_report strong-1-1.json odd.json | grep '^Strong\|^Weak\|^Note'
  > done
  Note: Some runs are not comparable, and are shown apart. They differ in options: '-c 4' and '-c 8'.
  Note: Some runs are not comparable, and are shown apart. They differ in data: 'made.up' and 'other'.
  Note: Some runs are not comparable, and are shown apart. They differ in rows: 1000 and 14.
  Note: Some runs are not comparable, and are shown apart. They differ in threads per rank: 1 and 2; give them all the same --threads.
  Note: Some runs are not comparable, and are shown apart. They differ in device: 'cpu' and 'cuda'.
  Note: Some runs are not comparable, and are shown apart. They differ in BLAS kernel: '' and 'Haswell'.
  Note: Some runs are not comparable, and are shown apart. They differ in --allreduce: '' and 'ring'.
  Note: With --no-timing-barrier, waiting is counted as communication.
  Note: Some runs are not comparable, and are shown apart. They differ in --no-timing-barrier.

A run that never loaded BLAS, or never started MPI, goes with any other. It does not join two that
differ.

  $ run 1 1000 1 'blas_kernel="unused"' 'mpi_version="none"' >plain.json
  $ run 2 1000 1 'blas_kernel="Haswell"' 'mpi_version="MPICH"' >haswell.json
  $ run 4 1000 1 'blas_kernel="Zen"' 'mpi_version="MPICH"' >zen.json
  $ svm_report --csv plain.json haswell.json zen.json | cut -d , -f 1-3
  svm_report: warning: Some runs are not comparable, and are shown apart. They differ in BLAS kernel: 'Haswell' and 'Zen'.
  series,scaling,ranks
  1,strong,1
  1,strong,2
  2,none,4

Notes also warn of a run that is given twice, and of shared cores.

  $ run 2 1000 1 'cores=[0.5,0.5]' >crowded.json
  $ svm_report --csv strong-1-1.json strong-1-1.json crowded.json | cut -d , -f 1-3,16
  svm_report: warning: Run 000000000000044c is given more than once, and counts once.
  svm_report: warning: At a rank count of 2 threads outnumber cores, which limits the speed-up.
  series,scaling,ranks,runs
  1,strong,1,1
  1,strong,2,1

The page has four plots for a series, each of which is also a well-formed SVG file, and it fetches
nothing. Users' text stays text there, in CSV and on the terminal.

  $ nasty='"=<script>&\"\u001b[2J"'
  $ phases='[{"name": '$nasty', "computation": [1,1], "communication": [0,0], "synchronization": [0,0]}]'
  $ run 1 1000 1 "settings=$nasty" >a.json
  $ run 2 1000 1 "settings=$nasty" "command=$nasty" "hosts=[$nasty,$nasty]" "phases=$phases" >b.json
  $ svm_report --html page.html a.json b.json | head -n 1
  Strong scaling: svm_train =<script>&"?[2J made.up
  $ svm_report --csv a.json | tail -n 1 | grep -o ',"made.*'
  ,"made.up","'=<script>&""?[2J",""
  $ grep -c '<script\|src=\|<link\|url(' page.html
  0
  [1]
  $ plots() { "$PYTHON" -c '
  > import re, sys, urllib.parse, xml.etree.ElementTree as tree
  > page = open(sys.argv[1]).read()
  > for link in re.findall("href=\"(.*?)\"", page):
  >     svg = urllib.parse.unquote(link.removeprefix("data:image/svg+xml,"))
  >     words = [text for text in tree.fromstring(svg).itertext() if re.search("[a-z]{2}", text)]
  >     print(svg in page, *words, sep="; ")' "$1"; }
  $ plots page.html
  True; Speed-up against the ideal; Ranks; Speed-up; ideal; measured
  True; How each phase scales; Ranks; Seconds; =<script>&"?[2J
  True; The three times; Ranks; Seconds, mean over ranks; computation; communication; synchronization
  True; The phases on each rank; Seconds; Rank; =<script>&"?[2J; pale: communicating or waiting

svm_commbench's results get a table and plots: of the collectives for one file, and of the files for
several. float64 stands for the other types.

  $ result() {
  >   echo "{\"collective\": \"$1\", \"type\": \"$2\", \"operation\": null, \"bytes\": $3,
  >     \"median_seconds\": $4, \"bus_bytes_per_second\": $5, \"wrong_elements\": ${6:-0}}"
  > }
  $ results() { echo "{\"format\": 1, \"ranks\": $1, \"allreduce\": \"auto\", \"results\": [$2]}"; }
  $ results 4 "$(result gather int32 8 1 6), $(result gather float64 8 2e-6 3e6),
  >   $(result gather float64 800 4e-6 150e6), $(result scatter int32 8 1e-6 6e6)" >four.json
  $ ranks 2 svm_commbench --json --collective barrier,gather --max-bytes 64 --repeats 3 >two.json
  $ svm_report --html four.html four.json && plots four.html
  The network
  
                                                    least  median   highest     at
  collective  type     operation  allreduce  ranks  bytes      us  bus MB/s  bytes
  gather      float64             auto           4      8    2.00    150.00    800
  scatter     int32               auto           4      8    1.00      6.00      8
  True; Latency; Bytes, on 4 ranks; Microseconds; gather; scatter
  True; Bus bandwidth; Bytes, on 4 ranks; Bus MB/s; gather; scatter
  $ svm_report --html both.html four.json two.json >/dev/null && plots both.html | grep Latency
  True; Latency; Bytes, in gather; Microseconds; 2 ranks; 4 ranks
  True; Latency; Bytes, in scatter; Microseconds; 4 ranks
  $ results 2 "$(result gather int32 8 1 6 1)" | svm_report -
  svm_report: standard input: gather delivered wrong values, so its times mean nothing
  [1]

A file with only the first keys of format 1 is read, and keys from later releases are skipped.

  $ cat >least.json <<EOF
  > {"format": 1, "run_id": "9f2c", "ranks": 2, "threads": 1, "device": "cpu", "later": {},
  >  "wall_seconds": 0.62, "peak_memory_bytes": [81000000, 79000000],
  >  "phases": [{"name": "interior_point", "calls": 140, "bytes": 1800000,
  >    "computation": [0.61, 0.58], "communication": [0.01, 0.01], "synchronization": [0.0, 0.03]}]}
  > EOF
  $ printf '\357\273\277' | cat - least.json | svm_report - | grep '^interior'
  interior_point  0.580  0.595  0.610  0.010  0.010  0.010  0.000  0.015  0.030       2.5%  100.0%    140  1.8 M        -

Anything else is one error, and leaves the previous page as it was.

  $ cp page.html before.html
  $ head -c 200 least.json >cut.json; : >empty.json; echo '{"format": 1}' >other.json
  $ for file in missing.json cut.json empty.json other.json "$DATA/glass.train"; do
  >   svm_report --html page.html a.json "$file"
  > done
  svm_report: missing.json: cannot read: No such file or directory
  svm_report: cut.json:3: not a timing file: * (glob)
  svm_report: empty.json:1: not a timing file: * (glob)
  svm_report: other.json: not a timing file: "wall_seconds" is missing
  svm_report: */data/glass.train:1: not a timing file: * (glob)
  [1]
  $ for change in format=2 ranks=2000000000 wall_seconds=0 'rows=[1]' 'rows=[1,-1]' data=3 'phases=[{}]'; do
  >   run 2 1000 1 "$change" | svm_report -
  > done
  svm_report: standard input: this release reads timing files of format 1, not 2
  svm_report: standard input: "ranks" must be the length of the list "peak_memory_bytes"
  svm_report: standard input: "wall_seconds" must be above 0
  svm_report: standard input: "rows" must be a list with one entry for each rank
  svm_report: standard input: "rows" must be a number from 0 to 1e30
  svm_report: standard input: "data" must be text
  svm_report: standard input: not a timing file: "name" is missing
  [1]
  $ svm_report --html strong-*.json
  svm_report: --html needs a name for the page, but 'strong-1-0.9.json' looks like a timing file
  [1]
  $ cp a.json a.timing; svm_report --html a.timing a.timing
  svm_report: a.timing: this output would overwrite the input, a.timing
  [1]
  $ cmp page.html before.html

A page on standard output has it to itself.

  $ svm_train -q --timing piped.json "$DATA/ionosphere.train" /dev/null
  $ svm_report --html piped.html piped.json > /dev/null
  $ svm_report --html - piped.json | cmp - piped.html
