package dev.weft.examples;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.examples.custom.Promise;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LayeringTest {
    private static final JavaClasses CORE = moduleOf(Weft.class);
    private static final JavaClasses PRIMITIVES = moduleOf(Chan.class);
    private static final JavaClasses EXAMPLES = moduleOf(Promise.class);

    private static final Set<String> WAYS_INTO_THE_JDK =
            Set.of("setAccessible", "trySetAccessible", "privateLookupIn", "forName", "findClass");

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

    @Test
    void enginesKnowNeitherThePublicTypesNorTheRunLoop() {
        noClasses()
                .that()
                .resideInAPackage("dev.weft.internal.engine..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.weft", "dev.weft.spi", "dev.weft.diagnostics", "dev.weft.internal.runtime..")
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
