package dev.weft.test.internal.races;

import dev.weft.test.internal.IntTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Learns in a search's first runs which busy sites touch only what no other task does. Most later runs offer no switch
 * there, so they are cheap and spend their choices where those matter.
 */
final class Scouting {
    // A wrong guess hides no race for good: every access is still checked against the paused tasks, and a quarter of
    // the runs ignore what was learnt.
    // A quiet site costs little, and a few runs say too little about it, so it never counts as private.
    private static final int BUSY = 64;
    private static final int SHARED = -1;
    private static final int MOST_LOCATIONS = 50_000;

    private record Location(Object target, int part) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Location that && that.target == target && that.part == part;
        }

        @Override
        public int hashCode() {
            return 31 * System.identityHashCode(target) + part;
        }
    }

    /** Who has used a location in this run, and at which sites. */
    private static final class Uses {
        final long firstTask;
        final List<Site> sites = new ArrayList<>(2);
        boolean byOthers;
        boolean written;

        Uses(long firstTask) {
            this.firstTask = firstTask;
        }
    }

    private final IntTable verdicts = new IntTable(); // by the site's code: SHARED, or its visits up to BUSY
    private final Map<Location, Uses> uses = new HashMap<>();

    boolean isPrivate(Site site) {
        return verdicts.get(site.code, 0) == BUSY;
    }

    void saw(long task, Object target, int part, boolean writes, Site site) {
        int visits = verdicts.get(site.code, 0);
        if (visits != SHARED && visits < BUSY) verdicts.put(site.code, 0, visits + 1);
        var location = new Location(target, part);
        Uses known = uses.get(location);
        if (known == null && uses.size() == MOST_LOCATIONS) {
            verdicts.put(site.code, 0, SHARED);
            return;
        }
        if (known == null) {
            known = new Uses(task);
            uses.put(location, known);
        }
        known.byOthers |= task != known.firstTask;
        known.written |= writes;
        if (!known.sites.contains(site)) known.sites.add(site);
    }

    void runEnded() {
        for (Uses known : uses.values()) {
            if (known.byOthers && known.written) known.sites.forEach(site -> verdicts.put(site.code, 0, SHARED));
        }
        uses.clear();
    }
}
