package dev.weft.examples;

import static dev.weft.examples.Launches.launch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import java.math.BigInteger;
import java.util.stream.Stream;

class WorkingExamplesTest {
    @OnEveryBackend
    void theSievePrintsTheFirstPrimes(Backend backend) {
        var primes = Stream.iterate(BigInteger.TWO, BigInteger::nextProbablePrime)
                .limit(60)
                .map(BigInteger::toString);

        var result = launch(backend, "sieve", "60");

        assertThat(result.status()).isZero();
        assertThat(result.stdout().lines()).containsExactlyElementsOf(primes.toList());
    }

    @OnEveryBackend
    void theWorkerPoolDoesEachJobOnce(Backend backend) {
        var result = launch(backend, "worker-pool");

        assertThat(result.status()).isZero();
        assertThat(result.stdout()).hasLineCount(10).endsWith("total 285\n");
        for (int job = 1; job <= 9; job++) {
            assertThat(result.stdout()).containsOnlyOnce(": " + job + " squared is " + job * job);
        }
    }

    @OnCarrierBackends
    void framesRunsEveryScriptToItsEnd(Backend backend) {
        var result = launch(backend, "frames");

        assertThat(result.status()).isZero();
        assertThat(result.stdout()).contains("10000 villagers are home after 200000 steps");
    }

    @OnCarrierBackends
    void aTinyBudgetCutsFramesShortAndLosesNoStep(Backend backend) {
        var result = launch(backend, "frames", "--entities", "2000", "--budget", "1");

        assertThat(result.stdout())
                .contains("2000 villagers are home after 40000 steps")
                .containsPattern(", [1-9]\\d* cut short");
    }
}
