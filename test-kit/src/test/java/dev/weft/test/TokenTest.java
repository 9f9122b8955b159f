package dev.weft.test;

import static dev.weft.test.Explorer.options;
import static dev.weft.test.Programs.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Backend;
import dev.weft.internal.sim.Simulator.Jdk;
import dev.weft.test.internal.Scripted.Departure;
import dev.weft.test.internal.Token;
import dev.weft.test.internal.Token.Mode;
import dev.weft.testing.OnCarrierBackends;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.ValueSource;

class TokenTest {
    private static final String LAST_SEAT = "1:d530kode384v";

    @ParameterizedTest
    @CsvFileSource(resources = "tokens-version-1.txt", delimiter = '|')
    void aTokenOfVersionOneStillGivesItsFailure(String token, String program, String message) {
        for (Backend backend : List.of(Backend.VIRTUAL, Backend.CONTINUATION)) {
            var failure = failureOf(options().backend(backend).replay(token), () -> {
                switch (program) {
                    case "lastSeat" -> Programs.lastSeat();
                    case "failsWithItsLog" -> Programs.failsWithItsLog();
                    case "failsWithItsDigest" -> Programs.failsWithItsDigest();
                    default -> Programs.failsIfRestless();
                }
            });
            assertThat(failure.getCause()).hasMessage(message);
        }
    }

    @OnCarrierBackends
    void aReplayRunsOnceAndNeedsNoneOfTheSearchsOptions(Backend backend) {
        for (var search : List.of(options().seed(-5), options().exhaustive(1))) {
            var found = failureOf(search.preemptive().eagerTimers(), Programs::failsWithItsLog);
            int[] runs = {0};
            var replayed = failureOf(options().backend(backend).replay(found.replayToken()), () -> {
                runs[0]++;
                Programs.failsWithItsLog();
            });
            assertThat(runs[0]).isEqualTo(1);
            assertThat(replayed.getCause()).hasMessage(found.getCause().getMessage());
            assertThat(List.of(replayed.seed(), replayed.run(), replayed.replayToken()))
                    .isEqualTo(List.of(found.seed(), found.run(), found.replayToken()));
        }
    }

    @Test
    void aTokenFromALaterRunOfAnExhaustiveSearchReplays() {
        var found = failureOf(options().exhaustive(2), Programs::lastSeat);
        assertThat(found.run()).isGreaterThan(1);
        assertThat(failureOf(options().replay(found.replayToken()), Programs::lastSeat))
                .hasMessageContaining("seats sold");
    }

    @Test
    void aReplayPassesIfTheScheduleNoLongerFails() {
        assertThat(options().replay(LAST_SEAT).explore(Programs::busyOffice).runs())
                .isEqualTo(1);
    }

    @Test
    void aTokenThatTheBodyCannotFollowIsRefused() {
        assertThatIllegalStateException()
                .isThrownBy(() -> options().replay(LAST_SEAT).explore(() -> {}))
                .withMessageContaining("does not fit this body");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'%s%s'",
                "\"%s%s\"",
                "  %s %s\n",
                "%s\r\n    %s",
                "`%s\\\n%s`",
                "\u201c%s\u00a0\u200b%s\u201d",
                "-Dweft.replay=%s%s"
            })
    void aTokenSurvivesPasting(String wrapping) {
        String pasted = wrapping.formatted(LAST_SEAT.substring(0, 6), LAST_SEAT.substring(6));
        assertThat(Token.parse(pasted)).hasToString(LAST_SEAT);
        assertThat(Token.parse(pasted.toUpperCase(Locale.ROOT))).hasToString(LAST_SEAT);
    }

    @Test
    void everyWrongLostOrAddedCharacterIsNoticed() {
        var damaged = new ArrayList<>(List.of("", "1:", "1:0", "nonsense", "1:" + "z".repeat(50_000)));
        for (int at = 2; at < LAST_SEAT.length(); at++) {
            String before = LAST_SEAT.substring(0, at);
            damaged.add(before);
            damaged.add(before + LAST_SEAT.substring(at + 1));
            for (char other : "123456789abcdefghijklmnopqrstuvwxyz?".toCharArray()) {
                damaged.add(before + other + LAST_SEAT.substring(at));
                if (other != LAST_SEAT.charAt(at)) damaged.add(before + other + LAST_SEAT.substring(at + 1));
            }
        }
        for (String token : damaged) {
            assertThatIllegalArgumentException()
                    .as(token)
                    .isThrownBy(() -> options().replay(token))
                    .withMessageContainingAll("is damaged", "Copy it again");
        }
    }

    @Test
    void aTokenOfAnotherVersionSaysSo() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> options().replay("3:abc"))
                .withMessageContainingAll("has version 3", "reads versions 1 to 2");
    }

    @Test
    void aTokenWhoseVersionWasMistypedIsDamaged() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> options().replay("2" + LAST_SEAT.substring(1)))
                .withMessageContaining("is damaged");
    }

    @Test
    void aTokenCarriesTheOptionsThatShapeItsSchedule() {
        Token token = Token.parse(options().jdkThreads().races().plan.run(1).toString());
        assertThat(token.modes()).containsExactlyInAnyOrder(Mode.JDK_THREADS, Mode.RACES, Mode.PREEMPTIVE);
        assertThat(options().plan.rulesOf(token).jdk()).isEqualTo(Jdk.THREADS);
        assertThat(options().plan.run(1).jdk()).isEqualTo(Jdk.WAITS);
        assertThat(options().jdkThreads().plan.rulesOf(Token.parse(LAST_SEAT)).jdk())
                .isEqualTo(Jdk.HIDDEN);
    }

    @Test
    void anyTokenReadsBackAsItWasWritten() {
        var random = new Random(1);
        for (int i = 0; i < 500; i++) {
            var script = new ArrayList<Departure>();
            for (long index = random.nextInt(3);
                    random.nextInt(5) > 0;
                    index += 1 + random.nextLong(1L << random.nextInt(40))) {
                script.add(new Departure(index, random.nextInt(1 << random.nextInt(20))));
            }
            var modes = EnumSet.allOf(Mode.class);
            modes.removeIf(_ -> random.nextBoolean());
            var token = new Token(
                    1 + random.nextInt(Token.LATEST),
                    modes,
                    random.nextLong() >> random.nextInt(64),
                    1 + random.nextInt(Integer.MAX_VALUE),
                    random.nextBoolean() ? script : null);
            assertThat(Token.parse(token.toString())).isEqualTo(token);
        }
    }
}
