package dev.weft.sync;

import static dev.weft.Weft.yieldNow;
import static dev.weft.sync.Actor.start;
import static dev.weft.sync.Actor.together;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.google.common.collect.testing.ConcurrentMapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import junit.framework.TestResult;
import org.junit.jupiter.api.Test;

class SyncMapTest {
    /** Collides with every other key, and switches tasks whenever it is compared. */
    private record AwkwardKey(int id) {
        @Override
        public boolean equals(Object other) {
            yieldNow();
            return other instanceof AwkwardKey key && key.id == id;
        }

        @Override
        public int hashCode() {
            return 7;
        }
    }

    private static SyncMap<Integer, Integer> mapOfFirst(int count) {
        var map = new SyncMap<Integer, Integer>();
        for (int i = 0; i < count; i++) map.put(i, i);
        return map;
    }

    @Test
    void passesGuavasConcurrentMapSuite() {
        var result = new TestResult();
        ConcurrentMapTestSuiteBuilder.using(new TestStringMapGenerator() {
                    @Override
                    protected Map<String, String> create(Map.Entry<String, String>[] entries) {
                        var map = new SyncMap<String, String>();
                        for (var pair : entries) map.put(pair.getKey(), pair.getValue());
                        return map;
                    }
                })
                .named("SyncMap")
                .withFeatures(
                        MapFeature.GENERAL_PURPOSE,
                        CollectionFeature.SUPPORTS_ITERATOR_REMOVE,
                        CollectionFeature.KNOWN_ORDER,
                        CollectionSize.ANY)
                .createTestSuite()
                .run(result);
        assertThat(Collections.list(result.errors())).isEmpty();
        assertThat(Collections.list(result.failures())).isEmpty();
        assertThat(result.runCount()).isGreaterThan(500);
    }

    @Everywhere
    void anySequenceOfOperationsMatchesAPlainMap(Stage stage) {
        stage.run(() -> {
            var random = new Random(1);
            var map = new SyncMap<Integer, Long>();
            var plain = new LinkedHashMap<Integer, Long>();
            for (int i = 0; i < 20_000; i++) {
                int key = random.nextInt(500);
                long value = 1000L + random.nextInt(2);
                // Phases of growth and of removal make the table resize both ways.
                boolean growing = i / 4000 % 2 == 0;
                Function<Map<Integer, Long>, Object> operation = switch (random.nextInt(7)) {
                    case 0 -> m -> growing ? m.put(key, value) : m.remove(key);
                    case 1 -> m -> growing ? m.putIfAbsent(key, value) : m.remove(key);
                    case 2 -> m -> m.replace(key, value);
                    case 3 -> m -> m.replace(key, value, 2001 - value);
                    case 4 -> m -> m.remove(key, value);
                    case 5 -> m -> m.get(key);
                    default -> Map::size;
                };
                assertThat(operation.apply(map)).isEqualTo(operation.apply(plain));
            }
            assertThat(map).containsExactlyEntriesOf(plain);
        });
    }

    @Everywhere
    void racingInsertsHaveOneWinnerEvenIfKeysSwitchTasks(Stage stage) {
        stage.run(() -> {
            var map = new SyncMap<AwkwardKey, Integer>();
            int[][] seen = new int[4][20];
            together(4, actor -> () -> {
                for (int id = 0; id < 20; id++) seen[actor][id] = map.computeIfAbsent(new AwkwardKey(id), _ -> actor);
            });
            assertThat(map).hasSize(20);
            for (int[] winners : seen) assertThat(winners).isEqualTo(seen[0]);
        });
    }

    @Everywhere
    void mergesThatSwitchTasksLoseNoUpdate(Stage stage) {
        stage.run(() -> {
            var map = new SyncMap<String, Integer>();
            together(4, _ -> () -> {
                for (int i = 0; i < 200; i++) {
                    map.merge("count", 1, (a, b) -> {
                        yieldNow();
                        return a + b;
                    });
                }
            });
            assertThat(map).containsExactly(entry("count", 800));
        });
    }

    @Everywhere
    void aWalkVisitsEachKeyOnceWhileItsCallbackParksAndChangesTheMap(Stage stage) {
        stage.run(() -> {
            var map = mapOfFirst(6);
            var log = new Log();
            map.forEach((key, _) -> {
                log.add(key);
                start(() -> map.remove(key)).join();
                map.put(key, -1);
                map.remove(3);
                assertThat(map.keySet().stream().toList()).hasSize(5);
            });
            log.assertIs(0, 1, 2, 4, 5);
        });
    }

    @Test
    void aStreamSurvivesTheMapBeingCleared() {
        var map = mapOfFirst(100);
        assertThat(map.values().stream().peek(_ -> map.clear()).toList()).containsExactly(0);
        assertThat(map).isEmpty();
    }

    @Test
    void nullKeysAndValuesAreRefused() {
        var map = mapOfFirst(1);
        assertThatThrownBy(() -> map.put(null, 1)).hasMessageContaining("key is null");
        assertThatThrownBy(() -> map.get(null)).hasMessageContaining("key is null");
        assertThatThrownBy(() -> map.put(0, null)).hasMessageContaining("value is null");
        assertThatThrownBy(() -> map.replace(0, 0, null)).hasMessageContaining("value is null");
        assertThatThrownBy(() -> map.remove(0, null)).hasMessageContaining("value is null");
        assertThat(map).containsExactly(entry(0, 0));
    }

    @Test
    void removingThroughAViewSparesAValueStoredSinceTheWalkSawTheOldOne() {
        var map = mapOfFirst(2);
        map.values().removeIf(value -> value == 0 && map.replace(0, 0, 10));
        map.entrySet().removeIf(entry -> entry.getKey() == 1 && map.replace(1, 1, 11));
        assertThat(map).containsOnly(entry(0, 10), entry(1, 11));

        map.keySet().removeIf(key -> key == 0 && map.replace(0, 10, 20));
        map.entrySet().removeIf(entry -> entry.setValue(21) == 11);
        assertThat(map).isEmpty();
    }
}
