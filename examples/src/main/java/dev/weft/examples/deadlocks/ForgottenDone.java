package dev.weft.examples.deadlocks;

import static dev.weft.Weft.go;

import dev.weft.Scheduler;
import dev.weft.examples.DeadlockExample;
import dev.weft.sync.WaitGroup;
import java.util.List;
import picocli.CommandLine.Command;

/** Counting by hand goes wrong on the path that nobody thought of. The cure: let {@code WaitGroup.go} count. */
@Command(name = "forgotten-done", description = "Deadlock: an early return skips WaitGroup.done.")
public final class ForgottenDone extends DeadlockExample {
    @Override
    protected void run(Scheduler.Builder scheduler) {
        scheduler.run(() -> {
            var uploads = new WaitGroup().named("uploads");
            for (String file : List.of("notes.txt", "draft.tmp", "photo.png")) {
                if (fixed) {
                    uploads.go(file, () -> upload(file));
                } else {
                    uploads.add(1);
                    go(file, () -> {
                        if (!upload(file)) return;
                        uploads.done();
                    });
                }
            }
            uploads.await();
            System.out.println("all uploads have ended");
        });
    }

    private static boolean upload(String file) {
        boolean wanted = !file.endsWith(".tmp");
        System.out.println((wanted ? "uploaded " : "skipped ") + file);
        return wanted;
    }
}
