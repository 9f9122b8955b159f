package dev.weft.packaging;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaFieldAccess.AccessType;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.examples.custom.Promise;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayeringTest {
    private static final JavaClasses CORE = moduleOf(Weft.class);
    private static final JavaClasses PRIMITIVES = moduleOf(Chan.class);
    private static final JavaClasses EXAMPLES = moduleOf(Promise.class);

    private static final Set<String> WAYS_INTO_THE_JDK =
            Set.of("setAccessible", "trySetAccessible", "privateLookupIn", "forName", "findClass");

    private static final String INTERNAL = "dev.weft.internal.";
    private static final int MOST_FILES = 32;
    private static final Path ARCHITECTURE = Path.of("../docs/architecture.md");

    /** The scheduler's internal packages, lowest first, as docs/architecture.md draws them. */
    private static final List<Set<String>> LEVELS = List.of(
            Set.of("jdk"),
            Set.of("util"),
            Set.of("time", "engine", "report", "hooks", "poll"),
            Set.of("trace", "monitoring"),
            Set.of("config"),
            Set.of("task"),
            Set.of("calls", "loop", "threads"),
            Set.of("snapshot"),
            Set.of("deadlock", "recording"),
            Set.of("watchdog"),
            Set.of("launch"),
            Set.of("jobs", "sim"));

    private static JavaClasses moduleOf(Class<?> member) {
        return new ClassFileImporter()
                .importUrl(member.getProtectionDomain().getCodeSource().getLocation());
    }

    private static DescribedPredicate<JavaClass> weftOutside(JavaClasses module) {
        return resideInAPackage("dev.weft..")
                .and(describe(
                        "in another module",
                        type -> !module.contain(type.getBaseComponentType().getName())));
    }

    @Test
    void primitivesUseOnlyThePublicTypesAndTheSeam() {
        noClasses()
                .should()
                .dependOnClassesThat(weftOutside(PRIMITIVES).and(not(resideInAnyPackage("dev.weft", "dev.weft.spi"))))
                .check(PRIMITIVES);
    }

    @Test
    void theSchedulerKnowsNoPrimitive() {
        noClasses().should().dependOnClassesThat(weftOutside(CORE)).check(CORE);
    }

    @Test
    void thePackagesOfThePrimitivesHaveNoCycle() {
        slices().matching("dev.weft.(**)").should().beFreeOfCycles().check(PRIMITIVES);
    }

    private static Stream<JavaClass> internalClasses() {
        return CORE.stream().filter(LayeringTest::isInternal);
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().startsWith(INTERNAL);
    }

    private static String roomOf(JavaClass type) {
        return type.getPackageName().substring(INTERNAL.length());
    }

    private static int levelOf(JavaClass type) {
        return IntStream.range(0, LEVELS.size())
                .filter(level -> LEVELS.get(level).contains(roomOf(type)))
                .findFirst()
                .orElseThrow(() -> new AssertionError(type.getPackageName() + " has no level: add it to LEVELS"));
    }

    /** No edge is excused, not even on the hot path. So the internal packages have no cycle either. */
    @Test
    void anInternalPackageUsesOnlyLowerLevels() {
        assertThat(internalClasses().flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
                .isNotEmpty()
                .filteredOn(edge -> {
                    JavaClass from = edge.getOriginClass();
                    JavaClass to = edge.getTargetClass().getBaseComponentType();
                    return isInternal(to) && !roomOf(to).equals(roomOf(from)) && levelOf(to) >= levelOf(from);
                })
                .isEmpty();
    }

    @Test
    void theDiagramHasTheSamePackagesAtTheSameLevels() throws IOException {
        String page = Files.readString(ARCHITECTURE);
        int start = page.indexOf("level  package");
        String diagram = page.substring(start, page.indexOf("```", start));
        Map<String, Integer> drawn = new HashMap<>();
        int level = -1;
        // A row with no number belongs to the level above it.
        for (Matcher row = Pattern.compile("(?m)^ +(\\d*) +([a-z]+) ").matcher(diagram); row.find(); ) {
            if (!row.group(1).isEmpty()) level = Integer.parseInt(row.group(1));
            assertThat(drawn.put(row.group(2), level))
                    .as("an earlier row for " + row.group(2))
                    .isNull();
        }
        Map<String, Integer> real = new HashMap<>();
        internalClasses().forEach(type -> real.put(roomOf(type), levelOf(type)));
        assertThat(drawn).containsExactlyInAnyOrderEntriesOf(real);
    }

    @Test
    void theArchitecturePutsEachClassInItsRealPackage() throws IOException {
        assertThat(Pattern.compile("`([a-z]+\\.[A-Z]\\w+)")
                        .matcher(Files.readString(ARCHITECTURE))
                        .results()
                        .map(name -> name.group(1)))
                .isNotEmpty()
                .allMatch(name -> CORE.contain(INTERNAL + name) || CORE.contain("dev.weft." + name));
    }

    @Test
    void snapshotsAndTheDeadlockProofKnowNoBackend() {
        noClasses()
                .that()
                .resideInAnyPackage(INTERNAL + "snapshot", INTERNAL + "deadlock")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(INTERNAL + "loop", INTERNAL + "threads")
                .check(CORE);
    }

    @Test
    void enginesKnowNoPublicType() {
        noClasses()
                .that()
                .resideInAPackage(INTERNAL + "engine")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.weft", "dev.weft.spi", "dev.weft.diagnostics")
                .check(CORE);
    }

    @Test
    void eachInternalPackageIsSmallAndSaysWhatItIsFor() {
        Map<String, List<String>> files = internalClasses()
                .filter(JavaClass::isTopLevelClass)
                .collect(groupingBy(LayeringTest::roomOf, mapping(JavaClass::getSimpleName, toList())));
        assertThat(files.keySet())
                .containsExactlyInAnyOrderElementsOf(
                        LEVELS.stream().flatMap(Set::stream).toList());
        assertThat(files)
                .allSatisfy((room, names) ->
                        assertThat(names).as(room).contains("package-info").hasSizeLessThanOrEqualTo(MOST_FILES));
    }

    @Test
    void aFieldIsWrittenOnlyByItsOwnPackage() {
        assertThat(CORE.stream().flatMap(type -> type.getFieldAccessesFromSelf().stream()))
                .filteredOn(access -> access.getAccessType() == AccessType.SET)
                .isNotEmpty()
                .allSatisfy(write -> assertThat(write.getTarget()
                                .resolveMember()
                                .orElseThrow()
                                .getOwner()
                                .getPackageName())
                        .as(write.getDescription())
                        .isEqualTo(write.getOriginOwner().getPackageName()));
        // A VarHandle would be a way round that.
        fields().that()
                .haveRawType(VarHandle.class)
                .should()
                .notBePublic()
                .andShould()
                .notBeProtected()
                .check(CORE);
    }

    @Test
    void reflectionOnTheJdkStandsInOnePackage() {
        DescribedPredicate<JavaMethodCall> reflection = describe(
                "it reflects",
                call -> call.getTargetOwner().getPackageName().startsWith("java.lang")
                        && WAYS_INTO_THE_JDK.contains(call.getName()));
        var rule = noClasses()
                .that()
                .resideOutsideOfPackage("dev.weft.internal.jdk")
                .should()
                .callMethodWhere(reflection)
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage("sun..", "jdk.internal..");
        rule.check(CORE);
        rule.check(PRIMITIVES);
    }

    @Test
    void examplesUseNothingInternal() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.weft..internal..")
                .check(EXAMPLES);
    }

    @Test
    void theCustomPrimitiveStandsOnTheSeamAlone() {
        noClasses()
                .that()
                .haveNameMatching(Promise.class.getName() + "(\\$.*)?")
                .should()
                .dependOnClassesThat(weftOutside(EXAMPLES).and(not(resideInAPackage("dev.weft.spi"))))
                .check(EXAMPLES);
    }
}
