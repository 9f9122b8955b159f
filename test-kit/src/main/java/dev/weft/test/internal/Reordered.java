package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import dev.weft.test.internal.Noted.Handover;
import dev.weft.test.internal.Noted.Move;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/**
 * Gives the tasks their turns in the order of another run, with the two halves of one interrupted turn joined. That
 * spares a forced switch, whatever it does to the order of the run queue.
 */
public final class Reordered implements Strategy {
    /** How many turns it looks ahead for a task that can run. */
    private static final int LOOK_AHEAD = 16;

    private final Place.Finder places = new Place.Finder();
    private final Set<Place> stops = new HashSet<>();
    private final Deque<Handover> order;
    private final Guided clockAndCases;

    /**
     * Joins the turn that a handover interrupted.
     *
     * @param interruption a position in the run's handovers
     * @param early whether the second half moves up to the first, or the first down to the second
     */
    public Reordered(Noted run, int interruption, boolean early) {
        List<Handover> turns = new ArrayList<>(run.handovers());
        for (Handover each : turns) {
            if (each.interrupts()) stops.add(each.place());
        }
        Place stop = turns.get(interruption).place();
        stops.remove(stop);
        int half = early ? interruption : interruption - 1;
        while (early && half < turns.size() && turns.get(half).task() != stop.task()) half++;
        if (half >= 0 && half < turns.size() && turns.get(half).task() == stop.task()) turns.remove(half);
        this.order = new ArrayDeque<>(turns);
        this.clockAndCases =
                new Guided(run.moves().stream().filter(Reordered::picksNoTask).toList());
    }

    private static boolean picksNoTask(Move move) {
        return move.place().kind() == Choice.Kind.CASE || move.candidate() == Choice.CLOCK;
    }

    @Override
    public int choose(Choice choice, long index) {
        Place place = places.of(choice);
        int pick = clockAndCases.choose(choice, index);
        if (choice.kind() == Choice.Kind.CASE || choice.candidate(pick) == Choice.CLOCK) return pick;
        boolean stopping = choice.kind() == Choice.Kind.SWITCH;
        if (stopping && !stops.contains(place)) return pick;
        Iterator<Handover> turns = order.iterator();
        for (int seen = 0; seen < LOOK_AHEAD && turns.hasNext(); seen++) {
            long task = turns.next().task();
            for (int other = stopping ? 1 : 0; other < choice.count(); other++) {
                if (choice.candidate(other) == task) {
                    turns.remove();
                    return other;
                }
            }
        }
        return pick;
    }

    @Override
    public void stepped(long task) {
        places.stepped(task);
        clockAndCases.stepped(task);
    }
}
