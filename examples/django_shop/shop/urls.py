from django.urls import path

from shop import views

urlpatterns = [path("questions", views.ask), path("questions/<int:pk>", views.answer)]
