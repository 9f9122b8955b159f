package dev.weft.sync;

import dev.weft.spi.SchedulerWaiter;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The read holds on one {@link RWMutex}, and who has them. Constant time per change. Used under that mutex's guard. */
final class Readers {
    // Invariant: unless anonymous, count is firstHolds plus the holds of the crowd, and no reader is in both.
    // Once someone releases a hold that it did not take, there is no telling whose it was. Naming the wrong reader
    // could prove a deadlock that is none, so nobody is named until the count is zero again.
    private long count;
    private boolean anonymous;
    private @Nullable SchedulerWaiter first; // stays after its release, for the reason given in Holder
    private long firstHolds;
    private @Nullable Crowd crowd;

    boolean isEmpty() {
        return count == 0;
    }

    long count() {
        return count;
    }

    void add(SchedulerWaiter reader) {
        if (count == 0 || (firstHolds > 0 && first == reader)) {
            if (first != reader) first = reader;
            firstHolds++;
        } else if (!anonymous) {
            if (crowd == null) crowd = new Crowd();
            crowd.add(reader);
        }
        count++;
    }

    /** Drops one hold, of which there must be at least one. */
    void remove(SchedulerWaiter releaser) {
        if (firstHolds > 0 && first == releaser) {
            firstHolds--;
        } else if (crowd == null || !crowd.remove(releaser)) {
            anonymous = true;
            firstHolds = 0;
            crowd = null;
        }
        if (--count == 0) {
            anonymous = false;
            if (crowd != null && crowd.isOversized()) crowd = null;
        }
    }

    /** Returns whether {@code reader} is known to have a hold. */
    boolean contains(SchedulerWaiter reader) {
        return (firstHolds > 0 && first == reader) || (crowd != null && crowd.byReader.containsKey(reader));
    }

    /** Returns every reader once, in an order that depends only on the calls so far; none if they are not known. */
    List<SchedulerWaiter> list() {
        List<SchedulerWaiter> readers = new ArrayList<>();
        if (firstHolds > 0 && first != null) readers.add(first);
        if (crowd != null) {
            for (Seat seat : crowd.seats) {
                if (seat.reader != null) readers.add(seat.reader);
            }
        }
        return readers;
    }

    /** The readers beyond the first. Seats are reused, so a steady crowd allocates nothing. */
    private static final class Crowd {
        private static final int SEATS_WORTH_KEEPING = 1024;

        private final IdentityHashMap<SchedulerWaiter, Seat> byReader = new IdentityHashMap<>(4);
        private final List<Seat> seats = new ArrayList<>();
        private @Nullable Seat vacant;

        void add(SchedulerWaiter reader) {
            Seat seat = byReader.get(reader);
            if (seat == null) {
                seat = takeVacantSeat();
                seat.reader = reader;
                byReader.put(reader, seat);
            }
            seat.holds++;
        }

        private Seat takeVacantSeat() {
            Seat seat = vacant;
            if (seat == null) {
                seat = new Seat();
                seats.add(seat);
            }
            vacant = seat.nextVacant;
            return seat;
        }

        boolean remove(SchedulerWaiter reader) {
            Seat seat = byReader.get(reader);
            if (seat == null) return false;
            if (--seat.holds == 0) {
                byReader.remove(reader);
                seat.reader = null;
                seat.nextVacant = vacant;
                vacant = seat;
            }
            return true;
        }

        boolean isOversized() {
            return seats.size() > SEATS_WORTH_KEEPING;
        }
    }

    private static final class Seat {
        @Nullable
        SchedulerWaiter reader;

        long holds;

        @Nullable
        Seat nextVacant;
    }
}
