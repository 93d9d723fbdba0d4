package docs;

// java-sdk.md: A first job with Spring Boot
