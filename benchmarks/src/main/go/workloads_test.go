package bench

import (
	"bytes"
	"context"
	"io"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const (
	tokenMask  = 127
	echoBytes  = 64
	jobSteps   = 10_000
	timeToPark = 50 * time.Millisecond
)

// prepare returns a function that runs one batch and counts the operations that came out right.
func prepare(t *testing.T, workload string, tasks, n int) func() int {
	switch workload {
	case "pingpong":
		return func() int { return pingpong(n, false) }
	case "timed":
		return func() int { return pingpong(n, true) }
	case "stream0":
		return func() int { return stream(0, n, false) }
	case "stream128":
		return func() int { return stream(128, n, false) }
	case "handoff":
		return func() int { return stream(0, n, true) }
	case "select4":
		return func() int { return select4(n) }
	case "mutex":
		return func() int { return mutex(n) }
	case "pool":
		return pool(tasks, n)
	case "contended":
		return func() int { return contended(tasks, n) }
	case "spawn", "spawn1m":
		return func() int { return spawn(tasks, n) }
	case "sleepers":
		return func() int { return sleepers(tasks, n, 0) }
	case "virtual-sleep":
		return func() (right int) {
			synctest.Test(t, func(*testing.T) { right = sleepers(tasks, n, time.Millisecond) })
			return right
		}
	case "skynet":
		return func() int { return skynet(n) }
	case "ring1000", "ring100k", "ring1m":
		return ring(tasks, n)
	case "echo1", "echo1000", "jdk-echo":
		return echo(tasks/2, n)
	case "idle-socket":
		return func() int { return idleSockets(n) }
	case "parked":
		return func() int { return park(n) }
	case "cancel":
		return cancellable(n)
	}
	panic("there is no Go program for " + workload)
}

func pingpong(n int, timed bool) (right int) {
	ping, pong := make(chan int), make(chan int)
	go func() {
		for range n {
			pong <- <-ping
		}
	}()
	timeout := time.NewTimer(time.Minute)
	timeout.Stop()
	for i := range n {
		ping <- i & tokenMask
		reply := -1
		if timed {
			timeout.Reset(time.Minute)
			select {
			case reply = <-pong:
			case <-timeout.C:
			}
		} else {
			reply = <-pong
		}
		if reply == i&tokenMask {
			right++
		}
	}
	return right
}

func stream(capacity, n int, fromOwnThread bool) (right int) {
	values := make(chan int, capacity)
	go func() {
		if fromOwnThread {
			runtime.LockOSThread()
		}
		for i := range n {
			values <- i & tokenMask
		}
	}()
	for i := range n {
		if <-values == i&tokenMask {
			right++
		}
	}
	return right
}

func select4(n int) (right int) {
	var channels [4]chan int
	for producer := range channels {
		values := make(chan int, 16)
		channels[producer] = values
		go func() {
			for range n / 4 {
				values <- producer
			}
		}()
	}
	var received [4]int
	for range n {
		var producer int
		select {
		case producer = <-channels[0]:
		case producer = <-channels[1]:
		case producer = <-channels[2]:
		case producer = <-channels[3]:
		}
		received[producer]++
	}
	for _, count := range received {
		if count == n/4 {
			right += count
		}
	}
	return right
}

func mutex(n int) (count int) {
	var lock sync.Mutex
	for range n {
		lock.Lock()
		count++
		lock.Unlock()
	}
	if !lock.TryLock() {
		return 0
	}
	return count
}

// compute is Computation.java's job, step for step.
func compute(job int) uint64 {
	x := uint64(job + 1)
	for range jobSteps {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func pool(workers, n int) func() int {
	var answers [tokenMask + 1]uint64
	for job := range answers {
		answers[job] = compute(job)
	}
	return func() int {
		jobs := make(chan int, 128)
		right := make([]int32, workers)
		var done sync.WaitGroup
		for slot := range workers {
			done.Go(func() {
				for job := range jobs {
					if compute(job) == answers[job] {
						right[slot]++
					}
				}
			})
		}
		for i := range n {
			jobs <- i & tokenMask
		}
		close(jobs)
		done.Wait()
		return sum(right)
	}
}

func contended(tasks, n int) (count int) {
	var lock sync.Mutex
	var done sync.WaitGroup
	for range tasks {
		done.Go(func() {
			for range n / tasks {
				lock.Lock()
				before := count
				runtime.Gosched()
				count = before + 1
				lock.Unlock()
			}
		})
	}
	done.Wait()
	return count
}

func spawn(tasks, n int) int {
	runs := make([]int32, tasks)
	for range n / tasks {
		var done sync.WaitGroup
		done.Add(tasks)
		for slot := range tasks {
			go func() {
				runs[slot]++
				done.Done()
			}()
		}
		done.Wait()
	}
	return sum(runs)
}

// Each sleeper's naps last a millisecond, plus a stagger for every sleeper before it.
func sleepers(tasks, n int, stagger time.Duration) int {
	naps := make([]int32, tasks)
	var done sync.WaitGroup
	for slot := range tasks {
		done.Go(func() {
			for range n / tasks {
				time.Sleep(time.Millisecond + time.Duration(slot)*stagger)
				naps[slot]++
			}
		})
	}
	done.Wait()
	return sum(naps)
}

func skynet(leaves int) int {
	total := make(chan int, 1)
	sumRange(total, 0, leaves)
	if <-total != leaves*(leaves-1)/2 {
		return 0
	}
	return leaves
}

func sumRange(parent chan<- int, first, size int) {
	if size == 1 {
		parent <- first
		return
	}
	children := make(chan int, 10)
	share := size / 10
	for k := range 10 {
		go sumRange(children, first+k*share, share)
	}
	total := 0
	for range 10 {
		total += <-children
	}
	parent <- total
}

func ring(tasks, n int) func() int {
	first := make(chan int)
	last := first
	for range tasks - 1 {
		in, out := last, make(chan int)
		go func() {
			for {
				out <- (<-in + 1) & tokenMask
			}
		}()
		last = out
	}
	return func() (right int) {
		for range n / tasks {
			first <- 1
			if <-last == tasks&tokenMask {
				right += tasks
			}
		}
		return right
	}
}

func echo(connections, n int) func() int {
	clients := connect(connections)
	return func() int {
		right := make([]int32, connections)
		var done sync.WaitGroup
		for slot, client := range clients {
			done.Go(func() { right[slot] = ask(client, n/connections) })
		}
		done.Wait()
		return sum(right)
	}
}

func idleSockets(count int) (right int) {
	for _, client := range connect(count / 2) {
		right += 2 * int(ask(client, 1))
		go answer(client)
	}
	time.Sleep(timeToPark)
	return right
}

func connect(connections int) []net.Conn {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	clients := make([]net.Conn, connections)
	for k := range clients {
		clients[k] = must(net.Dial("tcp", listener.Addr().String()))
		go answer(must(listener.Accept()))
	}
	return clients
}

func answer(socket net.Conn) {
	message := make([]byte, echoBytes)
	for {
		if _, err := io.ReadFull(socket, message); err != nil {
			return
		}
		must(socket.Write(message))
	}
}

func ask(socket net.Conn, times int) (right int32) {
	request, reply := make([]byte, echoBytes), make([]byte, echoBytes)
	for i := range times {
		for k := range request {
			request[k] = byte(i + 1)
		}
		must(socket.Write(request))
		must(io.ReadFull(socket, reply))
		if bytes.Equal(request, reply) {
			right++
		}
	}
	return right
}

func park(tasks int) int {
	silent := make(chan int)
	var started sync.WaitGroup
	started.Add(tasks)
	before := runtime.NumGoroutine()
	for range tasks {
		go func() {
			started.Done()
			<-silent
		}()
	}
	started.Wait()
	time.Sleep(timeToPark)
	return runtime.NumGoroutine() - before
}

// cancellable parks the tasks, and returns a function that cancels them and counts their cleanups.
func cancellable(tasks int) func() int {
	scope, cancel := context.WithCancel(context.Background())
	silent := make(chan int)
	var cleaned atomic.Int32
	var started, done sync.WaitGroup
	started.Add(tasks)
	for range tasks {
		done.Go(func() {
			defer cleaned.Add(1)
			started.Done()
			select {
			case <-silent:
			case <-scope.Done():
			}
		})
	}
	started.Wait()
	time.Sleep(timeToPark)
	return func() int {
		cancel()
		done.Wait()
		return int(cleaned.Load())
	}
}

func sum(counts []int32) (total int) {
	for _, count := range counts {
		total += int(count)
	}
	return total
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
