package dev.weft.bench.programs

import dev.weft.bench.programs.Programs.TOKEN_MASK
import kotlin.concurrent.thread
import kotlin.coroutines.EmptyCoroutineContext
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.channels.trySendBlocking
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.selects.select
import kotlinx.coroutines.sync.Mutex
import kotlinx.coroutines.sync.withLock
import kotlinx.coroutines.test.runTest
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.yield

/** The workloads as coroutines. Each returns the number of operations that came out right. */
internal class KotlinPrograms : Programs {
    override fun serve(cell: Cell, session: Session) =
        runBlocking(if (cell.contender.cores() > 1) Dispatchers.Default else EmptyCoroutineContext) {
            val batch = prepare(cell.workload, cell.tasks, cell.operations)
            while (session.nextBatch()) session.report(batch())
        }

    private fun CoroutineScope.prepare(workload: Workload, tasks: Int, n: Int): suspend () -> Int =
        when (workload) {
            Workload.PINGPONG -> suspend { pingpong(n, timed = false) }
            Workload.TIMED -> suspend { pingpong(n, timed = true) }
            Workload.STREAM0 -> suspend { stream(Channel.RENDEZVOUS, n) }
            Workload.STREAM128 -> suspend { stream(128, n) }
            Workload.HANDOFF -> suspend { handoff(n) }
            Workload.SELECT4 -> suspend { select4(n) }
            Workload.MUTEX -> suspend { mutex(n) }
            Workload.POOL -> suspend { pool(tasks, n) }
            Workload.CONTENDED -> suspend { contended(tasks, n) }
            Workload.SPAWN,
            Workload.SPAWN1M -> suspend { spawn(tasks, n) }
            Workload.SLEEPERS -> suspend { sleepers(tasks, n) { 1 } }
            Workload.VIRTUAL_SLEEP -> suspend { virtualSleep(tasks, n) }
            Workload.SKYNET -> suspend { skynet(n) }
            Workload.RING1000,
            Workload.RING100K,
            Workload.RING1M -> ring(tasks, n)
            Workload.PARKED -> suspend { park(n) }
            else -> error("There is no Kotlin program for $workload")
        }

    private suspend fun pingpong(n: Int, timed: Boolean) = coroutineScope {
        val ping = Channel<Int>()
        val pong = Channel<Int>()
        launch { repeat(n) { pong.send(ping.receive()) } }
        var right = 0
        repeat(n) {
            ping.send(it and TOKEN_MASK)
            val reply = if (timed) withTimeout(60_000) { pong.receive() } else pong.receive()
            if (reply == it and TOKEN_MASK) right++
        }
        right
    }

    private suspend fun stream(capacity: Int, n: Int) = coroutineScope {
        val values = Channel<Int>(capacity)
        launch { repeat(n) { values.send(it and TOKEN_MASK) } }
        consume(values, n)
    }

    private suspend fun handoff(n: Int): Int {
        val values = Channel<Int>()
        thread(isDaemon = true) { repeat(n) { values.trySendBlocking(it and TOKEN_MASK).getOrThrow() } }
        return consume(values, n)
    }

    private suspend fun consume(values: Channel<Int>, n: Int): Int {
        var right = 0
        repeat(n) { if (values.receive() == it and TOKEN_MASK) right++ }
        return right
    }

    private suspend fun select4(n: Int) = coroutineScope {
        val channels = Array(4) { Channel<Int>(16) }
        channels.forEachIndexed { producer, values -> launch { repeat(n / 4) { values.send(producer) } } }
        val received = IntArray(4)
        repeat(n) { received[select { for (values in channels) values.onReceive { it } }]++ }
        received.filter { it == n / 4 }.sum()
    }

    private suspend fun mutex(n: Int): Int {
        val mutex = Mutex()
        var count = 0
        repeat(n) { mutex.withLock { count++ } }
        return if (mutex.tryLock()) count else 0
    }

    private suspend fun pool(workers: Int, n: Int): Int {
        val jobs = Channel<Int>(128)
        val right = IntArray(workers)
        coroutineScope {
            repeat(workers) { slot -> launch { for (job in jobs) if (Computation.comesOutRight(job)) right[slot]++ } }
            repeat(n) { jobs.send(it and TOKEN_MASK) }
            jobs.close()
        }
        return right.sum()
    }

    private suspend fun contended(tasks: Int, n: Int): Int {
        val mutex = Mutex()
        var count = 0
        coroutineScope {
            repeat(tasks) {
                launch {
                    repeat(n / tasks) {
                        mutex.withLock {
                            val before = count
                            yield()
                            count = before + 1
                        }
                    }
                }
            }
        }
        return count
    }

    private suspend fun spawn(tasks: Int, n: Int): Int {
        val runs = IntArray(tasks)
        repeat(n / tasks) { coroutineScope { repeat(tasks) { slot -> launch { runs[slot]++ } } } }
        return runs.sum()
    }

    private suspend fun sleepers(tasks: Int, n: Int, napMillis: (Int) -> Long): Int {
        val naps = IntArray(tasks)
        coroutineScope {
            repeat(tasks) { slot ->
                val nap = napMillis(slot)
                launch {
                    repeat(n / tasks) {
                        delay(nap)
                        naps[slot]++
                    }
                }
            }
        }
        return naps.sum()
    }

    private fun virtualSleep(tasks: Int, n: Int): Int {
        var naps = 0
        runTest { naps = sleepers(tasks, n) { slot -> slot + 1L } }
        return naps
    }

    private suspend fun skynet(leaves: Int) = coroutineScope {
        val total = Channel<Long>(1)
        sumRange(total, 0, leaves.toLong())
        if (total.receive() == leaves * (leaves - 1L) / 2) leaves else 0
    }

    private suspend fun CoroutineScope.sumRange(parent: Channel<Long>, first: Long, size: Long) {
        if (size == 1L) return parent.send(first)
        val children = Channel<Long>(10)
        val share = size / 10
        repeat(10) { k -> launch { sumRange(children, first + k * share, share) } }
        var sum = 0L
        repeat(10) { sum += children.receive() }
        parent.send(sum)
    }

    private fun CoroutineScope.ring(tasks: Int, n: Int): suspend () -> Int {
        val links = List(tasks) { Channel<Int>() }
        for ((from, to) in links.zipWithNext()) launch { while (true) to.send((from.receive() + 1) and TOKEN_MASK) }
        return {
            var right = 0
            repeat(n / tasks) {
                links.first().send(1)
                if (links.last().receive() == tasks and TOKEN_MASK) right += tasks
            }
            right
        }
    }

    private suspend fun CoroutineScope.park(tasks: Int): Int {
        val silent = Channel<Int>()
        var parked = 0
        repeat(tasks) {
            launch {
                parked++
                silent.receive()
                parked--
            }
        }
        yield()
        return parked
    }
}
