package dev.weft.examples.goker;

import dev.weft.sync.RWMutex;
import java.util.ArrayList;
import java.util.List;

/** Clearing a mapping notifies its subscribers, which takes the read lock while the write lock is still held. */
final class Syncthing4829 extends Kernel {
    private final RWMutex service = new RWMutex().named("service");
    private final RWMutex mapping = new RWMutex().named("mapping");
    private final List<String> addresses = new ArrayList<>();

    @Override
    void main() {
        service.holdWrite().close(); // registers the mapping
        addresses.add("address");
        try (var _ = service.holdWrite()) {
            clearAddresses();
        }
    }

    private void clearAddresses() {
        boolean removedAny;
        try (var _ = mapping.holdWrite()) {
            removedAny = !addresses.isEmpty();
            addresses.clear();
            if (removedAny && !fixed) notifySubscribers();
        }
        if (removedAny && fixed) notifySubscribers();
    }

    private void notifySubscribers() {
        mapping.holdRead().close();
    }
}
