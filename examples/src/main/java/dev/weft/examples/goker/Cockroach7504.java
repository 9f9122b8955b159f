package dev.weft.examples.goker;

import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;

/** One task locks the cache and then a lease; the other locks the lease and then the cache. */
final class Cockroach7504 extends Kernel {
    private final Mutex table = new Mutex().named("table");
    private final Mutex lease = new Mutex().named("lease");
    private final Mutex cache = new Mutex().named("cache");
    private boolean cached = true;

    @Override
    void main() {
        var both = new WaitGroup().named("both");
        both.go("getter", this::get);
        both.go("releaser", this::release);
        both.await();
    }

    private void get() {
        try (var _ = cache.hold()) {
            if (cached) lease.hold().close();
        }
    }

    private void release() {
        try (var _ = table.hold()) {
            try (var _ = lease.hold()) {
                if (!fixed) evict();
            }
            if (fixed) evict();
        }
    }

    private void evict() {
        try (var _ = cache.hold()) {
            cached = false;
        }
    }
}
