package dev.weft.internal.jdk;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

@SuppressWarnings("ThreadPriorityCheck") // on a virtual thread a yield is a switch
class UnmountedThreadsTest {
    @Test
    void theExitOfAMonitorShowsAtOnceWhomItHasPicked() {
        VirtualThreads.require();
        assertThat(Experiments.run(UnmountedThreads::checkMarks)).isTrue();
    }

    @Test
    void theMonitorsOfAThreadThatHasYieldedCanBeRead() {
        VirtualThreads.require();
        var monitor = new Object();
        Runnable yieldsInside = () -> {
            synchronized (monitor) {
                Thread.yield();
            }
        };
        var holder = new SteppedThread(yieldsInside);
        assertThat(UnmountedThreads.monitorsHeldBy(holder.thread)).isEmpty();
        holder.run();
        assertThat(UnmountedThreads.hasYielded(holder.thread)).isTrue();
        assertThat(UnmountedThreads.monitorsHeldBy(holder.thread)).containsExactly(monitor);
        holder.run();
    }

    @Test
    void anUnlistedThreadIsNoLongerAmongTheJvms() {
        VirtualThreads.require();
        var parked = new SteppedThread(LockSupport::park);
        parked.run();
        assertThat(AllThreads.virtual()).contains(parked.thread);
        UnmountedThreads.unlist(parked.thread);
        assertThat(AllThreads.virtual()).doesNotContain(parked.thread);
    }
}
