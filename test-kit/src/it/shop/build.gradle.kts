plugins {
    java
    jacoco
}

repositories {
    maven { url = uri(providers.gradleProperty("weftRepository").get()); content { includeGroup("dev.weft") } }
    mavenCentral()
}

dependencies {
    implementation("com.google.guava:guava:33.8.0-jre")
    implementation("dev.weft:sync-primitives:0.1.0-SNAPSHOT")
    testImplementation("dev.weft:test-kit:0.1.0-SNAPSHOT")
    testImplementation("org.junit.jupiter:junit-jupiter:5.14.5")
    testImplementation("org.mockito:mockito-core:5.20.0")
    testRuntimeOnly("org.junit.platform:junit-platform-launcher")
}

tasks.test {
    useJUnitPlatform()
    testLogging.showStandardStreams = true
    doFirst { jvmArgs("-javaagent:" + classpath.filter { it.name.startsWith("test-kit-") }.singleFile) }
}
