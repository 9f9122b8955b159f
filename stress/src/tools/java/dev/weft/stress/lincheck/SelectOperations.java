package dev.weft.stress.lincheck;

import dev.weft.chan.Chan;
import dev.weft.chan.Select;
import org.jetbrains.lincheck.datastructures.Operation;

/**
 * Selects over two channels of capacity 1. Which ready case wins is random, so no result tells the channels apart:
 * together they must act as one counter, and a select may give up only if at one instant neither case was ready.
 */
public class SelectOperations {
    private static final int CHANNELS = 2;

    private final Chan<Boolean> left = Chan.buffered(1);
    private final Chan<Boolean> right = Chan.buffered(1);

    @Operation
    public boolean sendNow() {
        return Select.selectNow(left.sending(true), right.sending(true)) != Select.NONE;
    }

    @Operation
    public boolean sendWithin() {
        return Select.selectWithin(Linearizability.MOMENT, right.sending(true), left.sending(true)) != Select.NONE;
    }

    @Operation
    public boolean receiveNow() {
        return Select.selectNow(right.receiving(), left.receiving()) != Select.NONE;
    }

    @Operation
    public boolean receiveWithin() {
        return Select.selectWithin(Linearizability.MOMENT, left.receiving(), right.receiving()) != Select.NONE;
    }

    /** The specification. */
    public static class Sequential {
        private int buffered;

        public boolean sendNow() {
            if (buffered == CHANNELS) return false;
            buffered++;
            return true;
        }

        public boolean sendWithin() {
            return sendNow();
        }

        public boolean receiveNow() {
            if (buffered == 0) return false;
            buffered--;
            return true;
        }

        public boolean receiveWithin() {
            return receiveNow();
        }
    }
}
