package dev.weft.examples;

import dev.weft.examples.basics.Sieve;
import dev.weft.examples.basics.WorkerPool;
import dev.weft.examples.chat.Chat;
import dev.weft.examples.custom.BrokenPromise;
import dev.weft.examples.deadlocks.ForgottenDone;
import dev.weft.examples.deadlocks.LostSignal;
import dev.weft.examples.deadlocks.Monitors;
import dev.weft.examples.deadlocks.Partial;
import dev.weft.examples.deadlocks.Philosophers;
import dev.weft.examples.deadlocks.Reread;
import dev.weft.examples.deadlocks.SelfSend;
import dev.weft.examples.deadlocks.Transfer;
import dev.weft.examples.frames.Frames;
import dev.weft.examples.goker.GoKer;
import dev.weft.examples.hash.Hash;
import dev.weft.examples.raft.Raft;
import dev.weft.examples.service.Service;
import dev.weft.examples.watchdog.Stall;
import java.util.ArrayList;
import java.util.List;

/** Every example, in the order in which they are listed. */
final class Catalogue {
    private Catalogue() {}

    static List<Example> examples() {
        var examples = new ArrayList<Example>();
        examples.add(new Sieve());
        examples.add(new WorkerPool());
        examples.add(new Chat());
        examples.add(new Service());
        examples.add(new Hash());
        examples.add(new Frames());
        examples.add(new GoKer());
        examples.add(new Raft());
        examples.add(new Philosophers());
        examples.add(new Transfer());
        examples.add(new SelfSend());
        examples.add(new ForgottenDone());
        examples.add(new Reread());
        examples.add(new LostSignal());
        examples.add(new BrokenPromise());
        examples.add(new Partial());
        examples.add(new Monitors());
        examples.add(new Stall());
        return examples;
    }
}
