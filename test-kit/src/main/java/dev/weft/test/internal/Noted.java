package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import dev.weft.test.internal.Scripted.Departure;
import java.util.ArrayList;
import java.util.List;

/** Lets another strategy choose, and notes where it departs from the usual pick. */
public final class Noted implements Strategy {
    private static final int MOST_MOVES = 200_000;

    /** A departure, with what it meant. It is forced if it went against a task's wish or hurried the clock. */
    public record Move(Departure departure, Place place, long candidate, boolean forced) {}

    /** A choice that began a task's turn. */
    public record Handover(Place place, long task) {
        /** Returns whether it cut another task's turn short. */
        public boolean interrupts() {
            return place.kind() == Choice.Kind.SWITCH;
        }
    }

    private final Strategy strategy;
    private final Place.Finder places = new Place.Finder();
    private final List<Move> moves = new ArrayList<>();
    private final List<Handover> handovers = new ArrayList<>();
    private long departures;
    private long forced;

    /** Takes the strategy of one run. */
    public Noted(Strategy strategy) {
        this.strategy = strategy;
    }

    @Override
    public int choose(Choice choice, long index) {
        Place place = places.of(choice);
        int pick = strategy.choose(choice, index);
        if (pick != Scripted.usualPick(choice, index)) {
            boolean force = pick >= choice.unforced();
            if (force) forced++;
            if (departures++ < MOST_MOVES) {
                moves.add(new Move(new Departure(index, pick), place, choice.candidate(pick), force));
            }
        }
        boolean carriesOn = choice.kind() == Choice.Kind.CASE || (choice.kind() == Choice.Kind.SWITCH && pick == 0);
        if (!carriesOn && choice.candidate(pick) != Choice.CLOCK && handovers.size() < MOST_MOVES) {
            handovers.add(new Handover(place, choice.candidate(pick)));
        }
        return pick;
    }

    @Override
    public void spawned(long task, int code) {
        strategy.spawned(task, code);
    }

    @Override
    public void approaching(long task, Access next) {
        strategy.approaching(task, next);
    }

    @Override
    public void stepped(long task) {
        places.stepped(task);
        strategy.stepped(task);
    }

    /** Returns the moves, or the first of them unless it {@link #isComplete}. */
    public List<Move> moves() {
        return moves;
    }

    /** Returns who was given the carrier, in order, whenever there was a choice. */
    public List<Handover> handovers() {
        return handovers;
    }

    /** Returns whether the run had few enough moves to keep them all. */
    public boolean isComplete() {
        return departures == moves.size();
    }

    /** Returns how many moves were forced. */
    public long forced() {
        return forced;
    }

    /** Returns whether it needs less force than the other, or as much and fewer moves. */
    public boolean isSimplerThan(Noted other) {
        return forced != other.forced ? forced < other.forced : departures < other.departures;
    }

    /** Returns the script that repeats the run. */
    public List<Departure> script() {
        return moves.stream().map(Move::departure).toList();
    }
}
