package dev.weft.examples.deadlocks;

import static dev.weft.Weft.go;

import dev.weft.Scheduler;
import dev.weft.chan.Chan;
import dev.weft.examples.DeadlockExample;
import picocli.CommandLine.Command;

/** An unbuffered send waits for a receiver, so one task cannot be both ends. The cure: send from another task. */
@Command(name = "self-send", description = "Deadlock: a task sends on an unbuffered channel that only it reads.")
public final class SelfSend extends DeadlockExample {
    @Override
    protected void run(Scheduler.Builder scheduler) {
        scheduler.run(() -> {
            var greetings = Chan.<String>unbuffered().named("greetings");
            if (fixed) {
                go("greeter", () -> greetings.send("hello"));
            } else {
                greetings.send("hello");
            }
            System.out.println("received " + greetings.receive());
        });
    }
}
