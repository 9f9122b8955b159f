package dev.weft.examples.basics;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;

import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.examples.Example;
import dev.weft.sync.WaitGroup;
import java.time.Duration;
import picocli.CommandLine.Command;

/** Fan out and fan in. Each channel is closed by its sending side, which ends the loop on the other. */
@Command(name = "worker-pool", description = "Shares nine jobs among three workers and collects the results.")
public final class WorkerPool extends Example {
    private record Result(String worker, int job, int square) {}

    @Override
    protected void run(Scheduler.Builder scheduler) {
        scheduler.run(() -> {
            var jobs = Chan.<Integer>unbuffered().named("jobs");
            var results = Chan.<Result>unbuffered().named("results");
            var workers = new WaitGroup().named("workers");

            for (int i = 1; i <= 3; i++) {
                workers.go("worker-" + i, () -> {
                    for (int job : jobs) results.send(work(job));
                });
            }
            go("dispatcher", () -> {
                for (int job = 1; job <= 9; job++) jobs.send(job);
                jobs.close();
                workers.await();
                results.close();
            });

            int total = 0;
            for (Result result : results) {
                System.out.println(result.worker() + ": " + result.job() + " squared is " + result.square());
                total += result.square();
            }
            System.out.println("total " + total);
        });
    }

    private static Result work(int job) {
        sleep(Duration.ofMillis(10)); // parks this worker only
        return new Result(Task.current().name(), job, job * job);
    }
}
