package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.verify;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import dev.weft.test.ExplorationFailure;
import dev.weft.test.Explorer;
import dev.weft.test.WeftTest;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class ShopTest {
    private static void together(Runnable one, Runnable other) throws InterruptedException {
        Thread first = new Thread(one, "first");
        Thread second = new Thread(other, "second");
        first.start();
        second.start();
        first.join();
        second.join();
    }

    private static ExplorationFailure raceIn(Supplier<Stock> stocks) {
        var failure = assertThrows(ExplorationFailure.class, () -> Explorer.options().races().jdkThreads().explore(() -> {
            Stock stock = stocks.get();
            together(stock::take, stock::peek);
        }));
        assertTrue(failure.getMessage().contains("data race on Stock.left"), failure.getMessage());
        assertTrue(failure.getMessage().contains("Stock.peek(Stock.java:13)"), failure.getMessage());
        return failure;
    }

    @Test
    void anUnlockedReadIsARace() {
        System.out.println("token " + raceIn(Stock::new).replayToken());
    }

    @Test
    void aClassThatMockitoHasChangedKeepsItsProbes() {
        raceIn(() -> spy(new Stock()));
    }

    @WeftTest(races = true, jdkThreads = true, runs = 200)
    void theLastItemIsSoldOnce() throws InterruptedException {
        var stock = new Stock();
        Till till = mock();
        Runnable buy = () -> {
            if (stock.take()) till.ring("hat");
        };
        together(buy, buy);
        verify(till).ring("hat");
    }

    @Test
    void aGuavaCacheSynchronizesAndIsNamedAsUnseen() {
        var result = Explorer.options().races().jdkThreads().runs(200).explore(() -> {
            var loads = new AtomicInteger();
            var cache = CacheBuilder.newBuilder().build(CacheLoader.from((String _) -> {
                loads.incrementAndGet();
                var stock = new Stock();
                stock.take();
                return stock;
            }));
            Runnable look = () -> assertEquals(0, cache.getUnchecked("hat").peek());
            together(look, look);
            assertEquals(1, loads.get());
        });
        assertTrue(result.toString().contains("cannot see into com.google.common.cache"), result.toString());
    }

    @WeftTest(jdkThreads = true, runs = 20)
    void anHourTakesNoTime() throws InterruptedException {
        LongSupplier clock = System::nanoTime;
        long start = clock.getAsLong();
        Thread.sleep(Duration.ofHours(1));
        assertEquals(Duration.ofHours(1).toNanos(), clock.getAsLong() - start);
    }

    @Test
    void ordinaryTestsRunBeside() {
        var stock = new Stock();
        assertTrue(stock.take());
        assertFalse(stock.take());
    }
}
