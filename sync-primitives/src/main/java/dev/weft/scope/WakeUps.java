package dev.weft.scope;

import dev.weft.spi.CancelScope;
import dev.weft.spi.Outcome;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Those to be told that contexts have ended. It is filled under their guard, and delivered once that is free. */
final class WakeUps {
    // Invariant: regions stand outermost first, and those before index cancelled have been cancelled.
    private @Nullable WaitNode claimed;
    private volatile @Nullable List<CancelScope> regions;
    private volatile int cancelled;

    void claimAll(WaitQueue queue) {
        while (!queue.isEmpty()) {
            WaitNode node = queue.claimFirst(Outcome.WOKEN);
            if (node != null) claimed = node.addTo(claimed);
        }
    }

    void addRegions(Collection<CancelScope> ended) {
        List<CancelScope> pending = regions;
        if (pending == null) regions = new ArrayList<>(ended);
        else pending.addAll(ended);
    }

    /** By the one who filled it. */
    void deliver() {
        cancelRegions();
        if (claimed != null) claimed.ready();
        claimed = null;
    }

    /** Returns once every region is cancelled. Others may join in, since cancelling twice does nothing. */
    void cancelRegions() {
        List<CancelScope> pending = regions;
        if (pending == null) return;
        CancelScope.together(() -> {
            for (int next = cancelled; next < pending.size(); next = Math.max(next + 1, cancelled)) {
                pending.get(next).cancel();
                cancelled = next + 1;
            }
        });
        regions = null;
    }
}
