package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import dev.weft.test.internal.Noted.Move;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes the moves of another run wherever the occasion arises, and the usual pick elsewhere. */
public final class Guided implements Strategy {
    private final Place.Finder places = new Place.Finder();
    private final Map<Place, Move> moves = new HashMap<>();

    /** Takes any selection of a run's moves. */
    public Guided(List<Move> moves) {
        for (Move move : moves) this.moves.put(move.place(), move);
    }

    @Override
    public int choose(Choice choice, long index) {
        Move move = moves.get(places.of(choice));
        for (int pick = 0; move != null && pick < choice.count(); pick++) {
            if (choice.candidate(pick) == move.candidate()) return pick;
        }
        return Scripted.usualPick(choice, index);
    }

    @Override
    public void stepped(long task) {
        places.stepped(task);
    }
}
