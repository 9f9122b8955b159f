package dev.weft.internal.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WeakIdentityMapTest {
    @Test
    void equalKeysStayApart() {
        var map = new WeakIdentityMap<List<String>, String>();
        var key = new ArrayList<String>();
        map.put(key, "value");
        assertThat(map.get(new ArrayList<>())).isNull();
        assertThat(map.get(key)).isEqualTo("value");
    }

    @Test
    void entriesSurviveGrowingAndShrinking() {
        var map = new WeakIdentityMap<Object, Integer>();
        List<Object> keys = Stream.generate(Object::new).limit(10_000).toList();
        for (int i = 0; i < keys.size(); i++) map.put(keys.get(i), i);
        for (int i = 0; i < keys.size(); i++) {
            assertThat(map.get(keys.get(i))).isEqualTo(i);
            map.remove(keys.get(i));
            assertThat(map.get(keys.get(i))).isNull();
        }
    }

    @Test
    void laterEntriesSweepOutTheValueOfACollectedKey() {
        var map = new WeakIdentityMap<Object, Object>();
        WeakReference<Object> value = putUnderAForgottenKey(map);
        await().until(() -> {
            System.gc();
            for (int i = 0; i < 1_000; i++) map.put(new Object(), "later");
            return value.refersTo(null);
        });
    }

    private static WeakReference<Object> putUnderAForgottenKey(WeakIdentityMap<Object, Object> map) {
        var value = new Object();
        map.put(new Object(), value);
        return new WeakReference<>(value);
    }
}
