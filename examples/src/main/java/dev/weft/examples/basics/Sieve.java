package dev.weft.examples.basics;

import static dev.weft.Weft.go;

import dev.weft.Scheduler;
import dev.weft.chan.Chan;
import dev.weft.chan.ReceiveChan;
import dev.weft.examples.Example;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** A pipeline that grows by one task for each prime. When main returns, Weft cancels them all. */
@Command(name = "sieve", description = "Prints primes from a growing pipeline of tasks.")
public final class Sieve extends Example {
    @Parameters(paramLabel = "COUNT", defaultValue = "25", description = "How many (default: ${DEFAULT-VALUE}).")
    private int count;

    @Override
    protected void run(Scheduler.Builder scheduler) {
        requireRange("COUNT", count, 0, 1_000_000);
        scheduler.run(() -> {
            ReceiveChan<Integer> candidates = countFromTwo();
            for (int i = 0; i < count; i++) {
                int prime = candidates.receive();
                System.out.println(prime);
                candidates = withoutMultiples(prime, candidates);
            }
        });
    }

    private static ReceiveChan<Integer> countFromTwo() {
        var numbers = Chan.<Integer>unbuffered();
        go("counter", () -> {
            for (int n = 2; ; n++) numbers.send(n);
        });
        return numbers;
    }

    private static ReceiveChan<Integer> withoutMultiples(int prime, ReceiveChan<Integer> numbers) {
        var survivors = Chan.<Integer>unbuffered();
        go("filter-" + prime, () -> {
            for (int n : numbers) {
                if (n % prime != 0) survivors.send(n);
            }
        });
        return survivors;
    }
}
