// Go's side of the benchmarks. It is a test binary because testing/synctest needs a *testing.T.
package bench

import (
	"flag"
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"
)

var (
	workload   = flag.String("workload", "pingpong", "the workload's name")
	tasks      = flag.Int("tasks", 2, "the number of goroutines")
	operations = flag.Int("operations", 50_000, "the operations in a batch")
	warmups    = flag.Int("warmups", 1, "the iterations to discard")
	iterations = flag.Int("iterations", 3, "the iterations to report")
	duration   = flag.Duration("duration", 150*time.Millisecond, "the least length of an iteration")
)

// TestMeasure prints "sample NANOSECONDS CPU_NANOSECONDS BYTES", all per operation, for each iteration.
// For parked and idle-socket it prints "sample BYTES", per goroutine, and for cancel "sample CPU_MILLISECONDS".
func TestMeasure(t *testing.T) {
	batch := prepare(t, *workload, *tasks, *operations)
	runBatch := func() {
		if verified := batch(); verified != *operations {
			t.Fatalf("%s verified %d of %d operations", *workload, verified, *operations)
		}
	}
	if *workload == "parked" || *workload == "idle-socket" {
		before := liveMemory()
		runBatch()
		fmt.Println("sample", (liveMemory()-before)/float64(*operations))
		return
	}
	if *workload == "cancel" {
		before := cpuTime()
		runBatch()
		fmt.Println("sample", (cpuTime() - before).Milliseconds())
		return
	}
	for i := -*warmups; i < *iterations; i++ {
		allocated, cpu, start, done := memory().TotalAlloc, cpuTime(), time.Now(), 0.0
		for done == 0 || time.Since(start) < *duration {
			runBatch()
			done += float64(*operations)
		}
		if elapsed := time.Since(start); i >= 0 {
			fmt.Println("sample", float64(elapsed)/done, float64(cpuTime()-cpu)/done, float64(memory().TotalAlloc-allocated)/done)
		}
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func memory() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

func liveMemory() float64 {
	runtime.GC()
	stats := memory()
	return float64(stats.HeapAlloc + stats.StackInuse)
}
