package dev.weft.sync;

import static dev.weft.Weft.yieldNow;
import static dev.weft.sync.Actor.together;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PoolTest {
    @Everywhere
    void returnsWhatWasPutAsItWasLeftOrElseANewObject(Stage stage) {
        stage.run(() -> {
            var pool = new Pool<>(() -> {
                yieldNow();
                return new StringBuilder();
            });
            StringBuilder used = pool.get().append("left over");
            pool.put(used);
            assertThat(pool.get()).isSameAs(used).hasToString("left over");
            assertThat(pool.get()).isNotSameAs(used);
        });
    }

    @Everywhere
    void neverGivesOnePutToTwoTakers(Stage stage) {
        stage.run(() -> {
            var pool = new Pool<>(AtomicBoolean::new);
            together(4, _ -> () -> {
                for (int i = 0; i < 500; i++) {
                    AtomicBoolean inUse = pool.get();
                    assertThat(inUse.getAndSet(true)).isFalse();
                    yieldNow();
                    inUse.set(false);
                    pool.put(inUse);
                }
            });
        });
    }

    @Test
    void dropsWhatIsPutBeyondItsBound() {
        var pool = new Pool<>(() -> "new");
        for (int i = 0; i < 2 * Pool.MOST_IDLE; i++) pool.put("old");
        assertThat(Stream.generate(pool::get).takeWhile("old"::equals)).hasSize(Pool.MOST_IDLE);
    }

    @Test
    void nullsAreRefused() {
        assertThatThrownBy(() -> new Pool<>(null)).hasMessageContaining("needs a factory");
        var pool = new Pool<String>(() -> null);
        assertThatThrownBy(pool::get).hasMessageContaining("factory returned null");
        assertThatThrownBy(() -> pool.put(null)).hasMessageContaining("cannot hold null");
        pool.put("kept");
        assertThat(pool.get()).isEqualTo("kept");
    }
}
